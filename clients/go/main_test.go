package condor_test

import (
	"encoding/json"
	"io"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	condor "condor.example/clients/go"
)

// address is where the server that most tests share listens.
var address string

func TestMain(m *testing.M) {
	var stop func()
	address, stop = serve()
	defer stop()
	m.Run()
}

// serve starts a real server on free loopback ports.
func serve(flags ...string) (address string, stop func()) {
	args := []string{"../../src/cli/main.ts", "serve", "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0"}
	server := exec.Command("node", append(args, flags...)...)
	server.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "CONDOR_") })
	server.Stderr = os.Stderr
	logs, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	var line struct{ Msg, Grpc string }
	for decoder := json.NewDecoder(logs); err == nil && line.Msg != "server.listening"; {
		err = decoder.Decode(&line)
	}
	if err != nil {
		log.Fatalf("The server did not start (script/test-clients sets up what it needs): %v", err)
	}
	go io.Copy(io.Discard, logs)
	return line.Grpc, func() {
		server.Process.Signal(syscall.SIGTERM)
		server.Wait()
	}
}

func connect(t *testing.T, address string, options condor.Options) *condor.Client {
	t.Helper()
	client := must(condor.NewClient(address, options))
	t.Cleanup(func() { client.Close() })
	return client
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

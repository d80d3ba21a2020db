package condor_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	condor "condor.example/clients/go"
)

type object = map[string]any

var catalog = object{"tools": []object{{"id": "echo", "effect": "read", "inputSchema": object{"type": "object"}}}}

func calling(args ...object) condor.Request {
	var steps []object
	for index, each := range args {
		steps = append(steps, object{"id": fmt.Sprint("s", index), "kind": "tool-call", "toolId": "echo", "args": each})
	}
	return condor.Request{Plan: object{"userMessage": "Echo.", "steps": steps}, Catalog: catalog, Context: object(nil)}
}

func expect(t *testing.T, client *condor.Client, request condor.Request, want codes.Code) {
	t.Helper()
	if _, err := client.Compile(t.Context(), request); status.Code(err) != want {
		t.Errorf("got %v, want %v", err, want)
	}
}

func TestAnIntegerIsNeverRounded(t *testing.T) {
	client := connect(t, address, condor.Options{})
	for id, ok := range map[int64]bool{1<<53 - 1: true, 1<<53 + 1: false} {
		if response := must(client.Compile(t.Context(), calling(object{"id": id}))); response.GetOk() != ok {
			t.Errorf("%d: got %v", id, response)
		}
	}
}

func TestWhatIsNotJSONTextIsRefused(t *testing.T) {
	client := connect(t, address, condor.Options{})
	expect(t, client, calling(object{"price": math.NaN()}), codes.InvalidArgument)
	expect(t, client, condor.Request{Plan: []byte{0xff}}, codes.InvalidArgument)
}

func TestAResponseOverFourMebibytes(t *testing.T) {
	args := make([]object, 9000)
	for index := range args {
		args[index] = object{"text": strings.Repeat("words ", 45), "a": "{{input.a}}", "b": "{{input.b}}"}
	}
	request := calling(args...)
	for _, step := range request.Plan.(object)["steps"].([]object) {
		step["id"] = strings.Repeat("x", 60) + step["id"].(string)
	}
	response := must(connect(t, address, condor.Options{}).Compile(t.Context(), request))
	if size := proto.Size(response); !response.GetOk() || size <= 4<<20 {
		t.Errorf("got %d bytes: %s", size, response.RepairPrompt)
	}
}

func TestTheDeadline(t *testing.T) {
	silent := must(net.Listen("tcp", "127.0.0.1:0"))
	defer silent.Close()
	client := connect(t, silent.Addr().String(), condor.Options{Timeout: 50 * time.Millisecond})
	expect(t, client, calling(object{}), codes.DeadlineExceeded)
}

func TestTLSAndTheToken(t *testing.T) {
	cert, key := filepath.Join(t.TempDir(), "cert"), filepath.Join(t.TempDir(), "key")
	args := "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
	must(exec.Command("openssl", append(strings.Fields(args), "-out", cert, "-keyout", key)...).Output())
	guarded, stop := serve("--tls-cert", cert, "--tls-key", key, "--token", "sesame")
	t.Cleanup(stop)
	trusting := &tls.Config{RootCAs: x509.NewCertPool()}
	trusting.RootCAs.AppendCertsFromPEM(must(os.ReadFile(cert)))

	for want, options := range map[codes.Code]condor.Options{
		codes.OK:              {TLS: trusting, Token: "sesame"},
		codes.Unauthenticated: {TLS: trusting, Token: "barley"},
		codes.Unavailable:     {TLS: &tls.Config{}, Token: "sesame"},
	} {
		expect(t, connect(t, guarded, options), calling(object{}), want)
	}
}

package condor_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	condor "condor.example/clients/go"
	"condor.example/clients/go/condorv1"
)

type fixture struct {
	Method   string
	Request  json.RawMessage
	Response json.RawMessage
	Error    codes.Code
}

func TestContract(t *testing.T) {
	client := connect(t, address, condor.Options{})
	paths := must(filepath.Glob("../../test/contract/fixtures/*.json"))
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var f fixture
			must(0, json.Unmarshal(must(os.ReadFile(path)), &f))
			got, err := f.call(t.Context(), client)
			if status.Code(err) != f.Error {
				t.Fatalf("got %v, want %v", err, f.Error)
			}
			if err != nil {
				return
			}
			want := got.ProtoReflect().New().Interface()
			must(0, protojson.Unmarshal(f.Response, want))
			if !proto.Equal(got, want) {
				t.Errorf("got %v\nwant %v", got, want)
			}
		})
	}
}

func (f fixture) call(ctx context.Context, client *condor.Client) (proto.Message, error) {
	var members map[string]json.RawMessage
	must(0, json.Unmarshal(f.Request, &members))
	request := condor.Request{
		Plan: document(members["plan"]), Catalog: document(members["catalog"]), Context: document(members["context"]),
	}
	switch f.Method {
	case "Normalize":
		return client.Normalize(ctx, request)
	case "Lower":
		return client.Lower(ctx, request)
	case "Compile":
		return client.Compile(ctx, request)
	case "GetPlanSchema":
		return client.GetPlanSchema(ctx, request)
	case "Ledger":
		var rest condorv1.LedgerRequest
		must(0, protojson.Unmarshal(f.Request, &rest))
		return client.Ledger(ctx, request, rest.Ledger, rest.Results...)
	}
	panic("the client has no method " + f.Method)
}

// document is nil, a string, or an object as it was written.
func document(member json.RawMessage) any {
	var text *string
	if member != nil && json.Unmarshal(member, &text) != nil {
		return member
	}
	if text == nil {
		return nil
	}
	return *text
}

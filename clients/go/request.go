package condor

import (
	"encoding/json"
	"errors"
	"unicode/utf8"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"
)

// Request is a plan with what it is checked against. Each member is text (a string, []byte or
// json.RawMessage), which is sent as it stands, or a value for encoding/json, or nil.
type Request struct {
	Plan    any
	Catalog any
	Context any
}

// Text keeps integers exact and keys in order, which a protobuf Struct does not.
type texts struct{ plan, catalog, context *structpb.Value }

func (r Request) texts() (t texts, err error) {
	if t.plan, err = textOf("Plan", r.Plan); err != nil {
		return t, err
	}
	if t.catalog, err = textOf("Catalog", r.Catalog); err != nil {
		return t, err
	}
	t.context, err = textOf("Context", r.Context)
	return t, err
}

func textOf(name string, document any) (*structpb.Value, error) {
	var text []byte
	var err error
	switch given := document.(type) {
	case string:
		text = append([]byte{}, given...)
	case []byte:
		text = given
	case json.RawMessage:
		text = given
	default:
		// A nil map or pointer is as absent as nil itself.
		if text, err = json.Marshal(given); string(text) == "null" {
			text = nil
		}
	}
	if !utf8.Valid(text) {
		err = errors.New("it is not UTF-8")
	}
	if err != nil {
		return nil, status.Errorf(codes.InvalidArgument, "Request.%s cannot be sent: %v", name, err)
	}
	if text == nil {
		return nil, nil
	}
	return structpb.NewStringValue(string(text)), nil
}

// Package condor calls a Condor server over gRPC.
//
// A faulty plan is a response whose GetOk is false. An error means that the call was refused or did not
// arrive, and carries a gRPC status.
package condor

import (
	"cmp"
	"context"
	"crypto/tls"
	"math"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	"condor.example/clients/go/condorv1"
)

const defaultTimeout = 30 * time.Second

// The server keeps no state, so any call that it could not take is safe to make again.
const serviceConfig = `{"methodConfig": [{
	"name": [{"service": "condor.v1.CompilerService"}],
	"retryPolicy": {"maxAttempts": 4, "initialBackoff": "0.05s", "maxBackoff": "1s", "backoffMultiplier": 3,
		"retryableStatusCodes": ["UNAVAILABLE"]}
}]}`

// Options configure a Client. The zero value suits a server on loopback.
type Options struct {
	// Token is sent as a bearer token with every call.
	Token string
	// TLS turns on TLS. An empty configuration trusts the system's authorities.
	TLS *tls.Config
	// Timeout is the deadline of a call whose context has none: 30 seconds by default.
	Timeout time.Duration
}

// Client is safe for concurrent use.
type Client struct {
	connection *grpc.ClientConn
	service    condorv1.CompilerServiceClient
}

// NewClient returns a client for HOST:PORT or unix:PATH. It connects on its first call.
func NewClient(address string, options Options) (*Client, error) {
	transport := insecure.NewCredentials()
	if options.TLS != nil {
		transport = credentials.NewTLS(options.TLS)
	}
	connection, err := grpc.NewClient(address,
		grpc.WithTransportCredentials(transport),
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultServiceConfig(serviceConfig),
		// A graph can be larger than its plan, and than gRPC's default of 4 MiB.
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		grpc.WithUnaryInterceptor(options.intercept),
	)
	if err != nil {
		return nil, err
	}
	return &Client{connection, condorv1.NewCompilerServiceClient(connection)}, nil
}

// Close ends the connection, and any call on it.
func (c *Client) Close() error {
	return c.connection.Close()
}

// Normalize checks a plan and returns its canonical form.
func (c *Client) Normalize(ctx context.Context, request Request) (*condorv1.NormalizeResponse, error) {
	t, err := request.texts()
	if err != nil {
		return nil, err
	}
	return c.service.Normalize(ctx, &condorv1.NormalizeRequest{Plan: t.plan, Catalog: t.catalog, Context: t.context})
}

// Lower orders a plan's steps, without checking its tools. It takes no catalog.
func (c *Client) Lower(ctx context.Context, request Request) (*condorv1.LowerResponse, error) {
	t, err := request.texts()
	if err != nil {
		return nil, err
	}
	return c.service.Lower(ctx, &condorv1.LowerRequest{Plan: t.plan, Context: t.context})
}

// Compile checks a plan and returns the graph to run.
func (c *Client) Compile(ctx context.Context, request Request) (*condorv1.CompileResponse, error) {
	t, err := request.texts()
	if err != nil {
		return nil, err
	}
	return c.service.Compile(ctx, &condorv1.CompileRequest{Plan: t.plan, Catalog: t.catalog, Context: t.context})
}

// Ledger says what became of each step, and how each ended in a run's results if there are any. It takes
// a request with a plan, or else an empty request and the ledger of an earlier call.
func (c *Client) Ledger(
	ctx context.Context, request Request, earlier *condorv1.Ledger, results ...*condorv1.StepResult,
) (*condorv1.LedgerResponse, error) {
	t, err := request.texts()
	if err != nil {
		return nil, err
	}
	return c.service.Ledger(ctx, &condorv1.LedgerRequest{
		Plan: t.plan, Catalog: t.catalog, Context: t.context, Ledger: earlier, Results: results,
	})
}

// GetPlanSchema returns what to hand a model so that it writes a plan for these tools. It takes no plan.
func (c *Client) GetPlanSchema(ctx context.Context, request Request) (*condorv1.GetPlanSchemaResponse, error) {
	t, err := request.texts()
	if err != nil {
		return nil, err
	}
	return c.service.GetPlanSchema(ctx, &condorv1.GetPlanSchemaRequest{Catalog: t.catalog, Context: t.context})
}

func (o Options) intercept(
	ctx context.Context, method string, request, reply any,
	connection *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	if _, hasDeadline := ctx.Deadline(); !hasDeadline {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, cmp.Or(o.Timeout, defaultTimeout))
		defer cancel()
	}
	if o.Token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+strings.TrimSpace(o.Token))
	}
	return invoke(ctx, method, request, reply, connection, options...)
}

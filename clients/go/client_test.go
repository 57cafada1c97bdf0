package gameanalyzer

// What only Go has. The suite has what all clients share.

import (
	"context"
	"errors"
	"testing"

	"google.golang.org/grpc/codes"
)

// The calls end before they connect.
func unconnected(t *testing.T) *Client {
	client, err := NewClient("unix:" + t.TempDir() + "/absent")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return client
}

func TestAnOptionOfAnotherRPCIsAnError(t *testing.T) {
	_, err := unconnected(t).Trace(t.Context(), nil, WithSummaryOnly()).Prediction()
	failure, ok := errors.AsType[*Error](err)
	if !ok || failure.Code != codes.InvalidArgument || failure.Message != "TraceRequest has no field summary_only" {
		t.Fatal(err)
	}
}

func TestTheContextsErrorIsFound(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := unconnected(t).Predict(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	ctx, cancel = context.WithTimeout(t.Context(), 0)
	defer cancel()
	if _, err := unconnected(t).Solve(ctx, Numbers{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatal(err)
	}
}

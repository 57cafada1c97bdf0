package gameanalyzer

// What only Go has. The suite has what all clients share.

import (
	"context"
	"errors"
	"net"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "gameanalyzer/v1"
)

type server struct {
	pb.UnimplementedGameAnalyzerServer
}

// Trace sends one move, and never the other.
func (server) Trace(_ *pb.TraceRequest, stream grpc.ServerStreamingServer[pb.TraceResponse]) error {
	err := stream.Send(&pb.TraceResponse{Prediction: &pb.Prediction{}, Moves: []*pb.Move{{Ply: 1}}, RemainingMoveCount: 1})
	<-stream.Context().Done()
	return err
}

// Solve refuses its first decimal, by quoting it.
func (server) Solve(stream grpc.BidiStreamingServer[pb.SolveRequest, pb.SolveResponse]) error {
	request, err := stream.Recv()
	if err != nil {
		return err
	}
	return status.Error(codes.InvalidArgument, request.DecimalNums[0])
}

func connect(t *testing.T, options ...Option) *Client {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	mock := grpc.NewServer()
	pb.RegisterGameAnalyzerServer(mock, server{})
	go mock.Serve(listener)
	t.Cleanup(mock.Stop)
	client, err := NewClient(listener.Addr().String(), append(options, WithOnRetry(func(it Retry) { t.Error(it) }))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return client
}

func expect(t *testing.T, err error, code codes.Code, message string) {
	t.Helper()
	if failure, ok := errors.AsType[*Error](err); !ok || failure.Code != code || (message != "" && failure.Message != message) {
		t.Fatal(err)
	}
}

func TestAnOptionOfAnotherRPCIsAnError(t *testing.T) {
	_, err := connect(t).Trace(t.Context(), nil, WithSummaryOnly()).Prediction()
	expect(t, err, codes.InvalidArgument, "TraceRequest has no field summary_only")
}

func TestAnotherGoroutineMayCloseAStream(t *testing.T) {
	trace := connect(t).Trace(t.Context(), nil)
	var last error
	for _, last = range trace.Moves() {
		go trace.Close()
	}
	expect(t, last, codes.Canceled, "the stream is closed")
}

func TestNoConfigStillMeansTLS(t *testing.T) {
	_, err := connect(t, WithTLS(nil)).Predict(t.Context(), nil)
	expect(t, err, codes.Unavailable, "")
}

func TestADecimalThatIsNoUTF8ReachesTheServer(t *testing.T) {
	_, err := connect(t).Solve(t.Context(), FromSlice([]string{"\xa35"}))
	expect(t, err, codes.InvalidArgument, "\uFFFD5")
}

func TestTheContextsErrorIsFound(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := connect(t).Predict(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	ctx, cancel = context.WithTimeout(t.Context(), 0)
	defer cancel()
	if _, err := connect(t).Solve(ctx, Numbers{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatal(err)
	}
}

func TestGRPCReadsTheStatus(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, cancelled := connect(t).Predict(ctx, nil)
	_, refused := connect(t).Solve(t.Context(), FromSlice([]string{"five"}))
	if it, ok := status.FromError(cancelled); !ok || it.Code() != codes.Canceled {
		t.Fatal(it)
	}
	if it, ok := status.FromError(refused); !ok || it.Code() != codes.InvalidArgument || it.Message() != "five" {
		t.Fatal(it)
	}
}

func TestAFunctionsFailureIsNotTakenForTheCallsOwn(t *testing.T) {
	failure := status.Error(codes.Unavailable, "the issuer is down")
	client := connect(t, WithHeadersFunc(func(context.Context) (map[string]string, error) { return nil, failure }))
	if _, err := client.Predict(t.Context(), nil); err != failure {
		t.Fatal(err)
	}
}

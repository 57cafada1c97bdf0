package gameanalyzer

import (
	"context"
	"errors"
	"io"
	"sync"

	"google.golang.org/grpc"
)

// responses reads a stream, and starts a new one wherever that breaks.
type responses[R any] struct {
	*attempts
	// Is held while an item is taken, so that goroutines may share a stream.
	reading sync.Mutex
	// start asks for what is still missing.
	start  func(context.Context) (grpc.ServerStreamingClient[R], error)
	open   grpc.ServerStreamingClient[R]
	cancel context.CancelFunc
}

// next gives the next response. position counts what has arrived before it.
func (r *responses[R]) next(position int64) (response *R, err error) {
	err = r.repeat(position, func() error {
		if response, err = r.receive(); err != nil {
			r.stop()
		}
		return err
	})
	if err != nil {
		r.stop()
	}
	return response, err
}

func (r *responses[R]) receive() (*R, error) {
	if r.open == nil {
		var ctx context.Context
		ctx, r.cancel = r.begin()
		stream, err := r.start(ctx)
		if err != nil {
			return nil, err
		}
		r.open = stream
		header, _ := stream.Header() // Recv tells of any failure.
		r.noteHeader(header)
	}
	return receive(r.open)
}

// finish reads the status that follows a last response, so that the server counts no cancellation.
func (r *responses[R]) finish() {
	_, _ = r.open.Recv()
	r.stop()
}

// leave follows a loop. The open call is cancelled, unless another loop is reading.
func (r *responses[R]) leave() {
	if r.reading.TryLock() {
		defer r.reading.Unlock()
		r.stop()
	}
}

// stop cancels the open call. A later next makes a new one.
func (r *responses[R]) stop() {
	if r.cancel != nil {
		r.cancel()
	}
	r.open, r.cancel = nil, nil
}

// receive is for a stream that still owes a response.
func receive[R any](stream grpc.ServerStreamingClient[R]) (*R, error) {
	response, err := stream.Recv()
	if errors.Is(err, io.EOF) {
		return nil, unavailable("the reply ended before its last message")
	}
	return response, err
}

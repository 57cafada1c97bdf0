package gameanalyzer

// To the stubs, a call's attempts are the connection. Each gets its headers, and goes to a replica.

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
)

// Between two looks at replicas that are connecting.
const shortestWait, longestWait = time.Millisecond, 50 * time.Millisecond

// Invoke is part of grpc.ClientConnInterface.
func (a *attempts) Invoke(ctx context.Context, method string, request, response any, options ...grpc.CallOption) error {
	ctx, conn, prefix, err := a.prepare(ctx)
	if err != nil {
		return err
	}
	return conn.Invoke(ctx, prefix+method, request, response, options...)
}

// NewStream is part of grpc.ClientConnInterface.
func (a *attempts) NewStream(ctx context.Context, kind *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	ctx, conn, prefix, err := a.prepare(ctx)
	if err != nil {
		return nil, err
	}
	return conn.NewStream(ctx, kind, prefix+method, options...)
}

// prepare holds the connection until ctx ends.
func (a *attempts) prepare(ctx context.Context) (_ context.Context, _ grpc.ClientConnInterface, prefix string, err error) {
	a.connection = nil
	headers, err := a.headers(ctx)
	if err != nil {
		return nil, nil, "", final{err}
	}
	ctx, replicas := metadata.NewOutgoingContext(ctx, headers), a.client.replicas
	if replicas.given != nil {
		return ctx, replicas.given, "", nil
	}
	for began := time.Now(); time.Since(began) < timeout && ctx.Err() == nil; {
		chosen, err := replicas.choose(a.failed, began)
		if err != nil {
			return nil, nil, "", err
		}
		if a.connection = chosen; chosen != nil {
			context.AfterFunc(ctx, func() { replicas.release(chosen) })
			return ctx, chosen, chosen.replica.prefix, nil
		}
		sleep(ctx, min(shortestWait+time.Since(began)/2, longestWait))
	}
	a.failed.add(replicas.all...)
	return nil, nil, "", unavailable(fmt.Sprintf("no address answered within %v", timeout))
}

func (a *attempts) headers(ctx context.Context) (metadata.MD, error) {
	if ask := a.client.token; ask != nil {
		token, err := ask(ctx)
		refusal := a.refusal
		if a.refusal = nil; err != nil {
			return nil, err
		}
		if refusal != nil && token == *a.token {
			return nil, refusal
		}
		a.token = &token
	}
	var asked []map[string]string
	for _, ask := range a.client.headers {
		headers, err := ask(ctx)
		if err != nil {
			return nil, err
		}
		asked = append(asked, headers)
	}
	all, err := a.client.metadata(a.token, asked)
	if err != nil {
		return nil, &Error{Code: codes.InvalidArgument, Message: err.Error()}
	}
	own, _ := metadata.FromOutgoingContext(ctx)
	for name, values := range own {
		// A context that forwards a call's metadata has :authority, which gRPC leaves out.
		if err := checkHeader(name, values...); err != nil && name != ":authority" {
			return nil, &Error{Code: codes.InvalidArgument, Message: err.Error()}
		}
		all[name] = values
	}
	if own["authorization"] != nil && !a.client.allowsToken {
		return nil, &Error{Code: codes.InvalidArgument, Message: errInTheClear.Error()}
	}
	return all, nil
}

func sleep(ctx context.Context, delay time.Duration) {
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
}

package gameanalyzer

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"

	pb "gameanalyzer/v1"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 4 * time.Second
)

var errClientClosed = errors.New("the client is closed")

// Retry is what the hook hears before a call is tried again.
type Retry struct {
	// The RPC, such as "Trace".
	Method string
	// Why the attempt failed.
	Err *Error
	// The time until the next one.
	Delay time.Duration
	// The last ply, or the count of rows or games, that has arrived.
	ResumeAfter int64
}

// attempts are those at one call.
type attempts struct {
	client *Client
	ctx    context.Context
	method string
	stub   pb.GameAnalyzerClient
	// It ends when a stream is closed. Unlike a child of ctx, it needs no release.
	closed context.Context
	close  context.CancelFunc
	// Where the call stood at its latest failure, and since when.
	stuckAt    int64
	stuckSince time.Time
	nextPause  time.Duration
	failed     failures
	// The latest attempt's, if it had them.
	connection *connection
	token      *string
	// The server's refusal of that token, until the next has been asked for.
	refusal       *Error
	mayRenewToken bool
}

// final is an error that the caller gets as it is, such as that of its own function.
type final struct{ error }

func (c *Client) attempts(ctx context.Context, method string) *attempts {
	a := &attempts{client: c, ctx: ctx, method: method, failed: failures{}}
	a.stub = pb.NewGameAnalyzerClient(a)
	a.closed, a.close = context.WithCancel(context.Background())
	return a
}

// begin gives the context for one attempt or pause, which also ends when the client or the stream is closed.
func (a *attempts) begin() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(a.ctx)
	for _, closed := range []context.Context{a.client.closed, a.closed} {
		stop := context.AfterFunc(closed, cancel)
		context.AfterFunc(ctx, func() { stop() })
	}
	return ctx, cancel
}

// ended returns an error if the caller has ended the call.
func (a *attempts) ended() error {
	if a.client.closed.Err() != nil {
		return fromContext(errClientClosed)
	}
	if a.closed.Err() != nil {
		return fromContext(errors.New("the stream is closed"))
	}
	if err := a.ctx.Err(); err != nil {
		return fromContext(err)
	}
	// gRPC and the server can notice the deadline before the context does.
	if deadline, ok := a.ctx.Deadline(); ok && !time.Now().Before(deadline) {
		return fromContext(context.DeadlineExceeded)
	}
	return nil
}

// repeat runs attempts until one succeeds. position counts what has arrived before them.
func (a *attempts) repeat(position int64, attempt func() error) error {
	for {
		if err := a.ended(); err != nil {
			return err
		}
		err := attempt()
		if err == nil {
			a.client.answered.Store(true)
			clear(a.failed)
			return nil
		}
		if _, isFinal := err.(final); isFinal {
			return a.explain(err)
		}
		if err := a.pauseAfter(fromStatus(a.explain(err)), position); err != nil {
			return err
		}
	}
}

// explain gives the error that the caller should hear of a failed attempt.
func (a *attempts) explain(err error) error {
	if ended := a.ended(); ended != nil {
		return ended
	}
	if it, isFinal := err.(final); isFinal {
		return it.error
	}
	failure := fromStatus(err)
	if failure.Reason != "" && failure.Code != codes.DeadlineExceeded {
		a.client.answered.Store(true)
	}
	return failure
}

// noteHeader counts a reply's headers as an answer.
func (a *attempts) noteHeader(header metadata.MD) {
	if len(header) > 0 {
		a.client.answered.Store(true)
	}
}

// pauseAfter waits for the next attempt, or gives the error back if there is to be none.
func (a *attempts) pauseAfter(err *Error, position int64) error {
	if a.stuckSince.IsZero() || position != a.stuckAt {
		a.stuckAt, a.stuckSince, a.nextPause, a.mayRenewToken = position, time.Now(), firstPause, true
	}
	if err.Code == codes.Unauthenticated && a.token != nil && a.mayRenewToken {
		a.refusal, a.mayRenewToken = err, false
		return nil
	}
	left, answered := a.client.retryFor-time.Since(a.stuckSince), a.client.answered.Load()
	mayRetry := err.isTransient() && left > 0
	ctx, cancel := a.begin()
	defer cancel()
	if mayRetry && a.connection != nil {
		a.client.replicas.noteFailure(ctx, a.failed, a.connection)
	}
	var delay time.Duration
	if !mayRetry || !a.client.replicas.hasAnother(a.failed, answered) {
		clear(a.failed)
		if !mayRetry || !answered || err.retryDelay >= left {
			a.stuckSince = time.Time{}
			return err
		}
		least := max(a.nextPause, err.retryDelay)
		delay = least + min(rand.N(least/2), left-least)
		a.nextPause, a.mayRenewToken = min(2*a.nextPause, longestPause), true
	}

	deadline, ok := a.ctx.Deadline()
	if a.client.onRetry != nil && (!ok || time.Until(deadline) > delay) {
		a.client.onRetry(Retry{Method: a.method, Err: err, Delay: delay, ResumeAfter: position})
	}
	sleep(ctx, delay)
	return nil
}

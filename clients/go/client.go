// Package gameanalyzer calls a GameAnalyzer server. It resumes broken streams, waits out
// restarts, and splits what is too large for one call.
//
//	client, err := gameanalyzer.NewClient("localhost:50051")
//	defer client.Close()
//	for move, err := range client.Trace(ctx, []int64{1, 5, 233, 7}).Moves() { ... }
//
// A call's context covers all its attempts. The messages and the bare stubs are in gameanalyzer/v1.
package gameanalyzer

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"regexp"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"

	pb "gameanalyzer/v1"
)

// Client calls one server. Goroutines may share it.
type Client struct {
	settings
	stub pb.GameAnalyzerClient
	// Nil if the connection is the caller's.
	owned *grpc.ClientConn
	// Until then, a failure more likely means a wrong address than a restart.
	answered atomic.Bool
	closed   context.Context
	close    context.CancelFunc
}

type settings struct {
	tls      *tls.Config
	token    *string
	retryFor time.Duration
	onRetry  func(Retry)
}

// Option is a setting of a Client.
type Option func(*settings)

// WithTLS turns TLS on. RootCAs names the authority to trust, and Certificates the client's own.
func WithTLS(config *tls.Config) Option {
	return func(it *settings) { it.tls = cmp.Or(config, &tls.Config{}) }
}

// WithToken sends a bearer token. Beyond this machine it needs TLS, or an address that says http://.
func WithToken(token string) Option {
	return func(it *settings) { it.token = &token }
}

// WithRetryFor sets how long a call is retried without progress: a minute by default, and 0 for no retry.
func WithRetryFor(limit time.Duration) Option {
	return func(it *settings) { it.retryFor = limit }
}

// WithOnRetry calls hook before each pause, on the call's goroutine.
func WithOnRetry(hook func(Retry)) Option {
	return func(it *settings) { it.onRetry = hook }
}

// NewClient takes HOST:PORT, http://…, https://… or unix:PATH. It connects at the first call.
func NewClient(address string, options ...Option) (*Client, error) {
	client, err := newClient(options)
	if err != nil {
		return nil, err
	}
	if client.owned, err = dial(address, client.settings); err != nil {
		return nil, err
	}
	client.stub = pb.NewGameAnalyzerClient(client.owned)
	return client, nil
}

// Wrap calls over a connection that has its own TLS and keepalive. Close leaves that open.
func Wrap(conn grpc.ClientConnInterface, options ...Option) (*Client, error) {
	client, err := newClient(options)
	if err != nil {
		return nil, err
	}
	if client.tls != nil {
		return nil, errors.New("a connection takes no TLS options")
	}
	client.stub = pb.NewGameAnalyzerClient(conn)
	return client, nil
}

var visibleASCII = regexp.MustCompile(`^[!-~]+$`)

func newClient(options []Option) (*Client, error) {
	client := &Client{settings: settings{retryFor: time.Minute}}
	for _, option := range options {
		option(&client.settings)
	}
	if client.token != nil && !visibleASCII.MatchString(*client.token) {
		return nil, errors.New("a token must be visible ASCII, with no space or line break")
	}
	if client.retryFor < 0 {
		return nil, fmt.Errorf("the time to retry for is %v, but must be at least 0", client.retryFor)
	}
	client.closed, client.close = context.WithCancel(context.Background())
	return client, nil
}

// Close ends the client's calls, and closes a connection that it made.
func (c *Client) Close() error {
	c.close()
	if c.owned == nil {
		return nil
	}
	return c.owned.Close()
}

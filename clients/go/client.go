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
	"maps"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
)

// Client calls a server, or takes turns over its replicas. Goroutines may share it.
type Client struct {
	settings
	replicas *replicas
	// Until then, a failure more likely means a wrong address than a restart.
	answered atomic.Bool
	closed   context.Context
	close    context.CancelFunc
}

type settings struct {
	tls      *tls.Config
	token    func(context.Context) (string, error)
	headers  []func(context.Context) (map[string]string, error)
	retryFor time.Duration
	onRetry  func(Retry)
	// Those that are known before any call, and can be checked at once.
	fixedToken   *string
	fixedHeaders []map[string]string
	allowsToken  bool
}

// Option is a setting of a Client.
type Option func(*settings)

// WithTLS turns TLS on. RootCAs names the authority to trust, Certificates the client's own, and
// ServerName the name that the server's certificate must have, if that is not the address's.
func WithTLS(config *tls.Config) Option {
	return func(it *settings) { it.tls = cmp.Or(config, &tls.Config{}) }
}

// WithToken sends a bearer token. Beyond this machine it needs TLS, or an address that says http://.
func WithToken(token string) Option {
	return func(it *settings) {
		it.fixedToken, it.token = &token, func(context.Context) (string, error) { return token, nil }
	}
}

// WithTokenFunc asks for the token before each attempt, and once more if the server refuses it.
// If ask fails, the call returns that error.
func WithTokenFunc(ask func(context.Context) (string, error)) Option {
	return func(it *settings) { it.fixedToken, it.token = nil, ask }
}

// WithHeaders sends these with every call. The outgoing metadata of a call's context is sent
// too, and replaces any of the same name.
func WithHeaders(headers map[string]string) Option {
	headers = maps.Clone(headers)
	return func(it *settings) {
		it.fixedHeaders = append(it.fixedHeaders, headers)
		WithHeadersFunc(func(context.Context) (map[string]string, error) { return headers, nil })(it)
	}
}

// WithHeadersFunc asks for headers before each attempt, with the call's context. If ask fails,
// the call returns that error.
func WithHeadersFunc(ask func(context.Context) (map[string]string, error)) Option {
	return func(it *settings) { it.headers = append(it.headers, ask) }
}

// WithRetryFor sets how long a call is retried without progress: a minute by default, and 0 for no retry.
func WithRetryFor(limit time.Duration) Option {
	return func(it *settings) { it.retryFor = limit }
}

// WithOnRetry calls hook before a call is tried again, on the call's goroutine.
func WithOnRetry(hook func(Retry)) Option {
	return func(it *settings) { it.onRetry = hook }
}

// NewClient takes HOST:PORT, http://…, https://… or unix:PATH, or several replicas with commas
// between them. It connects at the first call.
func NewClient(address string, options ...Option) (*Client, error) {
	it, found := applied(options), &replicas{}
	for _, address := range split(address) {
		endpoint, err := parse(address, it.tls)
		if err != nil {
			return nil, err
		}
		it.allowsToken = it.allowsToken && endpoint.allowsToken
		found.all = append(found.all, &replica{endpoint: endpoint, size: 1})
	}
	return newClient(it, found)
}

// Wrap calls over a connection that has its own TLS and keepalive. Close leaves that open.
func Wrap(conn grpc.ClientConnInterface, options ...Option) (*Client, error) {
	it := applied(options)
	if it.tls != nil {
		return nil, errors.New("a connection takes no TLS options")
	}
	return newClient(it, &replicas{given: conn})
}

func applied(options []Option) settings {
	it := settings{retryFor: time.Minute, allowsToken: true}
	for _, option := range options {
		option(&it)
	}
	return it
}

func newClient(it settings, replicas *replicas) (*Client, error) {
	if it.token != nil && !it.allowsToken {
		return nil, errInTheClear
	}
	if _, err := it.metadata(it.fixedToken, it.fixedHeaders); err != nil {
		return nil, err
	}
	if it.retryFor < 0 {
		return nil, fmt.Errorf("the time to retry for is %v, but must be at least 0", it.retryFor)
	}
	client := &Client{settings: it, replicas: replicas}
	client.closed, client.close = context.WithCancel(context.Background())
	return client, nil
}

// Close ends the client's calls, and closes the connections that it made.
func (c *Client) Close() error {
	c.close()
	return c.replicas.close()
}

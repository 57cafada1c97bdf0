// Package connection connects with keepalive, TLS and a token, and tells when to try a call again.
package connection

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"
)

// MaxRetries bounds the retries in a row that bring nothing.
const MaxRetries = 5

const firstDelay = 250 * time.Millisecond

// Dial uses TLS if the address starts with https://, or GAME_ANALYZER_TLS_CA is set.
// It sends the first token in GAME_ANALYZER_TOKEN_FILE, if that is set.
func Dial(address string) (*grpc.ClientConn, error) {
	if !regexp.MustCompile(`^.+:\d+$`).MatchString(address) {
		return nil, fmt.Errorf("not a HOST:PORT address: %s", address)
	}
	target, secure := strings.CutPrefix(address, "https://")
	transport := insecure.NewCredentials()
	if path := os.Getenv("GAME_ANALYZER_TLS_CA"); path != "" {
		roots, err := readRoots(path)
		if err != nil {
			return nil, fmt.Errorf("GAME_ANALYZER_TLS_CA: %w", err)
		}
		transport = credentials.NewTLS(&tls.Config{RootCAs: roots})
	} else if secure {
		transport = credentials.NewTLS(&tls.Config{})
	}
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(transport),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 10 * time.Second}),
	}
	if path := os.Getenv("GAME_ANALYZER_TOKEN_FILE"); path != "" {
		token, err := readToken(path)
		if err != nil {
			return nil, fmt.Errorf("GAME_ANALYZER_TOKEN_FILE: %w", err)
		}
		options = append(options, grpc.WithPerRPCCredentials(token))
	}
	return grpc.NewClient(target, options...)
}

func readRoots(path string) (*x509.CertPool, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("no certificate in %s", path)
	}
	return roots, nil
}

type bearer string

func readToken(path string) (bearer, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	found := regexp.MustCompile(`^\x{feff}?\s*([!-~]+)\s*(?:\n|$)`).FindSubmatch(text)
	if found == nil {
		return "", fmt.Errorf("no token in %s", path)
	}
	return bearer(found[1]), nil
}

func (token bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(token)}, nil
}

func (bearer) RequireTransportSecurity() bool { return false }

func detail[T any](err error) *T {
	for _, detail := range status.Convert(err).Details() {
		if found, ok := detail.(*T); ok {
			return found
		}
	}
	return nil
}

// Reason returns the ErrorInfo reason, or "" if the service did not raise err.
func Reason(err error) string {
	return detail[errdetails.ErrorInfo](err).GetReason()
}

// Describe returns a failed call's reason and message.
func Describe(err error) string {
	reason := Reason(err)
	if reason == "" {
		reason = "RPC failed"
	}
	return reason + ": " + status.Convert(err).Message()
}

func retryDelay(err error) time.Duration {
	return detail[errdetails.RetryInfo](err).GetRetryDelay().AsDuration()
}

// Resumable reports whether a stream that ended with err is worth resuming.
func Resumable(err error) bool {
	switch status.Code(err) {
	case codes.Unavailable:
		return true
	case codes.Canceled, codes.Internal, codes.Unknown:
		return Reason(err) == ""
	default:
		return false
	}
}

// Pause backs off, for at least the delay that err asks for.
func Pause(ctx context.Context, err error, retries int) error {
	select {
	case <-time.After(max(retryDelay(err), firstDelay<<retries)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Retrying repeats a call that the server refuses with a retry delay.
func Retrying[T any](ctx context.Context, call func() (T, error)) (T, error) {
	for retries := 0; ; retries++ {
		result, err := call()
		if retries == MaxRetries || retryDelay(err) == 0 {
			return result, err
		}
		if err := Pause(ctx, err, retries); err != nil {
			return result, err
		}
	}
}

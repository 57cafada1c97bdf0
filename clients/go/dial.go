package gameanalyzer

import (
	"crypto/tls"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
)

// For connecting, for the silence before a ping and for its answer.
const timeout = 10 * time.Second

var tcpAddress = regexp.MustCompile(`^(?:(https?)://)?(\[[^\s/]+\]|[^\s/:@?#]+)(?::(\d+))?/?$`)

func dial(address string, config *tls.Config) (*grpc.ClientConn, error) {
	target, scheme, err := parse(address)
	if err != nil {
		return nil, err
	}
	if scheme == "http" && config != nil {
		return nil, fmt.Errorf("TLS options need https:// or HOST:PORT, not %q", address)
	}
	transport := insecure.NewCredentials()
	if scheme == "https" || config != nil {
		transport = credentials.NewTLS(config)
	}
	// By default gRPC waits up to two minutes to reconnect.
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = 200*time.Millisecond, 2*time.Second
	return grpc.NewClient(target,
		grpc.WithTransportCredentials(transport),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: timeout, Timeout: timeout}),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: timeout}))
}

func parse(address string) (target, scheme string, err error) {
	if path, ok := strings.CutPrefix(address, "unix:"); ok && path != "" {
		path, err := filepath.Abs(path)
		return (&url.URL{Scheme: "unix", Path: path}).String(), "", err
	}
	if found := tcpAddress.FindStringSubmatch(address); found != nil {
		scheme, host, port := found[1], found[2], found[3]
		if port == "" {
			port = map[string]string{"http": "80", "https": "443"}[scheme]
		}
		if number, err := strconv.ParseUint(port, 10, 16); err == nil && number > 0 {
			return "dns:///" + host + ":" + port, scheme, nil
		}
	}
	return "", "", fmt.Errorf("%q is none of HOST:PORT, http://, https:// and unix:PATH", address)
}

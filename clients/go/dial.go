package gameanalyzer

import (
	"errors"
	"net"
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

var tcpAddress = regexp.MustCompile(`^(?:(https?)://)?(\[[^\s/@]+\]|[^\s/:@?#]+)(?::(\d+))?/?$`)

func dial(address string, it settings) (*grpc.ClientConn, error) {
	target, scheme, host, err := parse(address)
	if err != nil {
		return nil, err
	}
	if scheme == "http" && it.tls != nil {
		return nil, errors.New("TLS options need https:// or HOST:PORT")
	}
	if it.token != nil && it.tls == nil && scheme == "" && !isLoopback(host) {
		return nil, errors.New("the token would go in the clear; use TLS, or begin the address with http:// to allow that")
	}
	transport := insecure.NewCredentials()
	if scheme == "https" || it.tls != nil {
		transport = credentials.NewTLS(it.tls)
	}
	// By default gRPC waits up to two minutes to reconnect.
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = 200*time.Millisecond, 2*time.Second
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(transport),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: timeout, Timeout: timeout}),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: timeout}),
	}
	if isLoopback(host) {
		options = append(options, grpc.WithNoProxy())
	}
	return grpc.NewClient(target, options...)
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(strings.Trim(host, "[]")).IsLoopback()
}

func parse(address string) (target, scheme, host string, err error) {
	if path, ok := strings.CutPrefix(address, "unix:"); ok && path != "" {
		path, err := filepath.Abs(path)
		return (&url.URL{Scheme: "unix", Path: path}).String(), "", "localhost", err
	}
	if found := tcpAddress.FindStringSubmatch(address); found != nil {
		scheme, host, port := found[1], found[2], found[3]
		if port == "" {
			port = map[string]string{"http": "80", "https": "443"}[scheme]
		}
		if number, err := strconv.ParseUint(port, 10, 16); err == nil && number > 0 {
			return "dns:///" + host + ":" + port, scheme, host, nil
		}
	}
	// This does not repeat the address, which may hold a password.
	return "", "", "", errors.New("the address is none of HOST:PORT, http://HOST:PORT, https://HOST:PORT and unix:PATH, with no user or path")
}

package gameanalyzer

import (
	"crypto/tls"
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

var (
	tcpAddress = regexp.MustCompile(`^(?:(https?)://|dns:///)?(\[[\w:.]+\]|[\w.-]+)(?::(\d+))?((?:/[\w.~%-]+)*)/?$`)
	hostName   = regexp.MustCompile(`^[\w.-]*$`)
)

// endpoint is one address, as the arguments for a new connection.
type endpoint struct {
	target  string
	options []grpc.DialOption
	// Goes before each method's path.
	prefix string
	// The host, if it may have several addresses.
	name        string
	allowsToken bool
}

func split(addresses string) []string {
	// A socket's path may hold a comma.
	if strings.HasPrefix(addresses, "unix:") {
		return []string{addresses}
	}
	all := strings.Split(addresses, ",")
	for index, address := range all {
		all[index] = strings.TrimSpace(address)
	}
	return all
}

func parse(address string, config *tls.Config) (endpoint, error) {
	it, scheme, host, err := locate(address)
	if err != nil {
		return it, err
	}
	if scheme == "http" && config != nil {
		return it, errors.New("TLS options need https:// or HOST:PORT")
	}
	transport := insecure.NewCredentials()
	if scheme == "https" || config != nil {
		transport = credentials.NewTLS(config)
	}
	// By default gRPC waits up to two minutes to reconnect.
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = 200*time.Millisecond, 2*time.Second
	it.options = []grpc.DialOption{
		grpc.WithTransportCredentials(transport),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: timeout, Timeout: timeout}),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: timeout}),
		// gRPC would first wait for a DNS TXT record.
		grpc.WithDisableServiceConfig(),
	}
	if config != nil && config.ServerName != "" {
		if !hostName.MatchString(config.ServerName) && net.ParseIP(config.ServerName) == nil {
			return it, errors.New("the TLS server name must be a host's name, with no port")
		}
		it.options = append(it.options, grpc.WithAuthority(config.ServerName))
	}
	ip := net.ParseIP(strings.Trim(host, "[]"))
	isLoopback := strings.EqualFold(host, "localhost") || ip.IsLoopback()
	if isLoopback {
		it.options = append(it.options, grpc.WithNoProxy())
	} else if ip == nil {
		it.name = host
		it.options = append(it.options, grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`))
	}
	it.allowsToken = isLoopback || config != nil || scheme != ""
	return it, nil
}

// locate gives an endpoint that has only its target and its prefix.
func locate(address string) (it endpoint, scheme, host string, err error) {
	if path, ok := strings.CutPrefix(address, "unix:"); ok && path != "" {
		path, err := filepath.Abs(path)
		return endpoint{target: (&url.URL{Scheme: "unix", Path: path}).String()}, "", "localhost", err
	}
	if found := tcpAddress.FindStringSubmatch(address); found != nil && (found[1] != "" || found[4] == "") {
		scheme, host, port := found[1], found[2], found[3]
		if port == "" {
			port = map[string]string{"http": "80", "https": "443"}[scheme]
		}
		if number, err := strconv.ParseUint(port, 10, 16); err == nil && number > 0 {
			return endpoint{target: "dns:///" + host + ":" + port, prefix: found[4]}, scheme, host, nil
		}
	}
	// This does not repeat the address, which may hold a password.
	return it, "", "", errors.New("an address is none of HOST:PORT, http://HOST:PORT/PATH, https://HOST:PORT/PATH and unix:PATH, with no user or query")
}

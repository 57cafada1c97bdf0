// Package settings makes a client with the TLS authority and the token that the environment names.
package settings

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"regexp"

	"gameanalyzer"
)

// Connect reads GAME_ANALYZER_TLS_CA and GAME_ANALYZER_TOKEN_FILE.
func Connect(address string, options ...gameanalyzer.Option) (*gameanalyzer.Client, error) {
	if !regexp.MustCompile(`^(.+:\d+|(unix:|https?://).+)$`).MatchString(address) {
		return nil, errors.New("the first argument is not a HOST:PORT address")
	}
	caErr := read("GAME_ANALYZER_TLS_CA", "certificate", func(text []byte) bool {
		roots := x509.NewCertPool()
		options = append(options, gameanalyzer.WithTLS(&tls.Config{RootCAs: roots}))
		return roots.AppendCertsFromPEM(text)
	})
	tokenErr := read("GAME_ANALYZER_TOKEN_FILE", "token", func(text []byte) bool {
		found := regexp.MustCompile(`^\x{feff}?(?:\s|#.*\n)*([!"$-~][!-~]*)\s*(?:\n|$)`).FindSubmatch(text)
		if found != nil {
			options = append(options, gameanalyzer.WithToken(string(found[1])))
		}
		return found != nil
	})
	if err := cmp.Or(caErr, tokenErr); err != nil {
		return nil, err
	}
	return gameanalyzer.NewClient(address, options...)
}

// read applies the file that the variable names, if it is set.
func read(variable, what string, apply func([]byte) bool) error {
	path := os.Getenv(variable)
	if path == "" {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	if !apply(text) {
		return fmt.Errorf("%s: no %s in %s", variable, what, path)
	}
	return nil
}

// Describe returns a failed call's reason and message.
func Describe(err error) string {
	if failure, ok := errors.AsType[*gameanalyzer.Error](err); ok {
		return cmp.Or(failure.Reason, "RPC failed") + ": " + failure.Message
	}
	return err.Error()
}

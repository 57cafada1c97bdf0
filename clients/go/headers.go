package gameanalyzer

// No error here repeats a value, which may be a secret.

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"google.golang.org/grpc/metadata"
)

var (
	visibleASCII = regexp.MustCompile(`^[!-~]+$`)
	headerName   = regexp.MustCompile(`^[\w.-]+$`)
	headerValue  = regexp.MustCompile(`^([!-~]([ -~]*[!-~])?)?$`)
	reserved     = regexp.MustCompile(`^(grpc-.*|.*-bin|content-(type|length)|te|host|user-agent|(proxy-)?connection|keep-alive|transfer-encoding|upgrade)$`)

	errInTheClear = errors.New("the token would go in the clear; use TLS, or begin the address with http:// to allow that")
	errHeaderName = errors.New("a header's name must be letters, digits, and any of - _ and the point")
)

// metadata checks a token, which may be nil, and headers. Later ones replace earlier ones.
func (s *settings) metadata(token *string, headers []map[string]string) (metadata.MD, error) {
	all := metadata.MD{}
	if token != nil {
		if !visibleASCII.MatchString(*token) {
			return nil, errors.New("a token must be visible ASCII, with no space or line break")
		}
		all.Set("authorization", "Bearer "+*token)
	}
	for _, some := range headers {
		for name, value := range some {
			if reserved.MatchString(strings.ToLower(name)) {
				return nil, fmt.Errorf("the header %q is reserved for gRPC and HTTP/2", name)
			}
			if err := checkHeader(name, value); err != nil {
				return nil, err
			}
			all.Set(name, value)
		}
	}
	if all["authorization"] != nil && !s.allowsToken {
		return nil, errInTheClear
	}
	return all, nil
}

// checkHeader refuses what gRPC would, with a code that passes for a reset.
func checkHeader(name string, values ...string) error {
	if !headerName.MatchString(name) {
		return errHeaderName
	}
	for _, value := range values {
		if !strings.HasSuffix(name, "-bin") && !headerValue.MatchString(value) {
			return fmt.Errorf("the header %s must be ASCII text, with no space at its ends", name)
		}
	}
	return nil
}

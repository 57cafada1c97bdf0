package gameanalyzer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	spb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Error is a call that failed. Find it with errors.As. If the caller's context ended the call,
// errors.Is also finds context.Canceled or context.DeadlineExceeded.
type Error struct {
	Code codes.Code
	// A stable name for the cause, such as "SCORE_OVERFLOW". It is empty if the transport or a
	// proxy raised the error.
	Reason string
	// The cause, for people.
	Message string
	// The index of the game that failed an export, and otherwise nil.
	Game *int

	retryDelay time.Duration
	// The status of a reply that was not gRPC's, and otherwise 0.
	httpStatus int
	cause      error
}

// gRPC tells the status of a reply that is not its own only in these words.
var httpStatus = regexp.MustCompile(`unexpected HTTP status code received from server: (\d+)`)

func (e *Error) Error() string {
	return cmp.Or(e.Reason, e.Code.String()) + ": " + e.Message
}

// Unwrap returns gRPC's or the context's own error, if there was one.
func (e *Error) Unwrap() error { return e.cause }

// GRPCStatus lets status.FromError and status.Code read the error.
func (e *Error) GRPCStatus() *status.Status {
	reply := status.Convert(e.cause).Proto()
	return status.FromProto(&spb.Status{Code: int32(e.Code), Message: e.Message, Details: reply.GetDetails()})
}

// isTransient is true of Unavailable, and of a reset, which shows as one of three other codes with no reason.
func (e *Error) isTransient() bool {
	switch e.Code {
	case codes.Unavailable:
		return true
	case codes.Canceled, codes.Internal, codes.Unknown:
		return e.Reason == "" && (e.httpStatus == 0 || e.httpStatus >= 500)
	default:
		return false
	}
}

// inGame is for an error about a request that held only this game.
func (e *Error) inGame(game int) *Error {
	if e.Game == nil {
		e.Game, e.Message = &game, fmt.Sprintf("games[%d]: %s", game, e.Message)
	}
	return e
}

func fromStatus(err error) *Error {
	if own, ok := errors.AsType[*Error](err); ok {
		return own
	}
	reply := status.Convert(err)
	failure := &Error{Code: reply.Code(), Message: reply.Message(), cause: err}
	for _, detail := range reply.Details() {
		switch detail := detail.(type) {
		case *errdetails.ErrorInfo:
			failure.Reason = detail.GetReason()
			if game, err := strconv.Atoi(detail.GetMetadata()["game"]); err == nil {
				failure.Game = &game
			}
		case *errdetails.RetryInfo:
			failure.retryDelay = detail.GetRetryDelay().AsDuration()
		}
	}
	if found := httpStatus.FindStringSubmatch(failure.Message); found != nil && failure.Reason == "" {
		// gRPC's message has the whole page.
		failure.Message = "HTTP " + found[1] + ", with no gRPC status"
		if failure.httpStatus, _ = strconv.Atoi(found[1]); failure.httpStatus == 413 {
			failure.Code, failure.Reason = codes.ResourceExhausted, "REQUEST_TOO_LARGE"
			failure.Message = "HTTP 413: a proxy refuses so large a request"
		}
	}
	return failure
}

func fromContext(cause error) *Error {
	if errors.Is(cause, context.DeadlineExceeded) {
		return &Error{Code: codes.DeadlineExceeded, Reason: "DEADLINE_EXCEEDED", Message: cause.Error(), cause: cause}
	}
	return &Error{Code: codes.Canceled, Reason: "CANCELLED", Message: cause.Error(), cause: cause}
}

// malformed has no code that a reset has, since another attempt would get the same.
func malformed(cause string) *Error {
	return &Error{Code: codes.DataLoss, Message: "the response is malformed: " + cause}
}

func unavailable(cause string) *Error {
	return &Error{Code: codes.Unavailable, Message: cause}
}

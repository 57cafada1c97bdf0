package gameanalyzer

import (
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "gameanalyzer/v1"
)

// CallOption sets an optional field of a request. One that the RPC lacks is an error.
type CallOption struct {
	field protoreflect.Name
	set   func(protoreflect.Message, protoreflect.FieldDescriptor)
}

// WithPlayed gives the moves made so far, for Predict, Trace, TraceDecimal and ChooseMove.
func WithPlayed(sides ...pb.Side) CallOption {
	return CallOption{"played", func(request protoreflect.Message, field protoreflect.FieldDescriptor) {
		played := request.Mutable(field).List()
		for _, side := range sides {
			played.Append(protoreflect.ValueOfEnum(side.Number()))
		}
	}}
}

// WithAlgorithm chooses how Predict works out its answer.
func WithAlgorithm(algorithm pb.Algorithm) CallOption { return scalar("algorithm", algorithm.Number()) }

// WithEvaluation makes Trace set Evaluation on every move.
func WithEvaluation() CallOption { return scalar("evaluate", true) }

// WithResumeAfterPly makes a stream skip its moves up to and including this ply.
func WithResumeAfterPly(ply int32) CallOption { return scalar("resume_after_ply", ply) }

// WithSummaryOnly makes Review send no moves.
func WithSummaryOnly() CallOption { return scalar("summary_only", true) }

// WithOutcomeOnly makes TraceVariant send no moves.
func WithOutcomeOnly() CallOption { return scalar("outcome_only", true) }

func scalar(name protoreflect.Name, value any) CallOption {
	return CallOption{name, func(request protoreflect.Message, field protoreflect.FieldDescriptor) {
		request.Set(field, protoreflect.ValueOf(value))
	}}
}

func apply(request proto.Message, options []CallOption) error {
	message := request.ProtoReflect()
	for _, option := range options {
		field := message.Descriptor().Fields().ByName(option.field)
		if field == nil {
			cause := fmt.Sprintf("%s has no field %s", message.Descriptor().Name(), option.field)
			return &Error{Code: codes.InvalidArgument, Message: cause}
		}
		option.set(message, field)
	}
	return nil
}

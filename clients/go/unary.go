package gameanalyzer

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	pb "gameanalyzer/v1"
)

// Predict tells who wins under optimal play, by how much, and with which move.
func (c *Client) Predict(ctx context.Context, nums []int64, options ...CallOption) (*pb.Prediction, error) {
	a := c.attempts(ctx, "Predict")
	response, err := unary(a, 0, a.stub.Predict, &pb.PredictRequest{Nums: nums}, options)
	if err == nil && response.GetPrediction() == nil {
		err = malformed("it has no prediction")
	}
	return response.GetPrediction(), err
}

// Explain tells why the line of a game of at most 500 numbers is best.
func (c *Client) Explain(ctx context.Context, nums []int64) (*pb.ExplainResponse, error) {
	a := c.attempts(ctx, "Explain")
	return unary(a, 0, a.stub.Explain, &pb.ExplainRequest{Nums: nums}, nil)
}

// ChooseMove makes the next move, as an opponent of this level would. One seed serves a game.
func (c *Client) ChooseMove(ctx context.Context, nums []int64, level pb.Level, seed uint64, options ...CallOption) (*pb.ChooseMoveResponse, error) {
	request := &pb.ChooseMoveRequest{Nums: nums, Level: level, Seed: seed}
	a := c.attempts(ctx, "ChooseMove")
	return unary(a, 0, a.stub.ChooseMove, request, options)
}

// Deal makes a puzzle. The same request always gives the same one.
func (c *Client) Deal(ctx context.Context, request *pb.DealRequest) (*pb.DealResponse, error) {
	a := c.attempts(ctx, "Deal")
	return unary(a, 0, a.stub.Deal, request, nil)
}

type method[Q, R any] func(context.Context, Q, ...grpc.CallOption) (R, error)

func unary[Q proto.Message, R any](a *attempts, position int64, call method[Q, *R], request Q, options []CallOption) (response *R, err error) {
	if err := apply(request, options); err != nil {
		return nil, err
	}
	err = a.repeat(position, func() error {
		ctx, cancel := a.begin()
		defer cancel()
		var header metadata.MD
		response, err = call(ctx, request, grpc.Header(&header))
		a.noteHeader(header)
		return err
	})
	return response, err
}

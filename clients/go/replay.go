package gameanalyzer

import (
	"context"
	"iter"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "gameanalyzer/v1"
)

const movesInAResponse = 1000

// Trace is optimal play.
type Trace struct {
	replay replay[pb.TraceResponse, pb.Prediction, pb.Move]
}

// Prediction is for the position after the played moves. Follow it with Moves or Close.
func (t *Trace) Prediction() (*pb.Prediction, error) { return t.replay.awaitHead() }

// Moves yields each move once, and ends after an error. Leaving the loop cancels the call, and
// another loop goes on with a new one.
func (t *Trace) Moves() iter.Seq2[*pb.Move, error] { return t.replay.all }

// Close cancels the call for good. Any goroutine may call it, and a loop over Moves needs none.
func (t *Trace) Close() { t.replay.responses.close() }

// Review is the graded moves of a played game.
type Review struct {
	replay replay[pb.ReviewResponse, pb.ReviewSummary, pb.ReviewedMove]
}

// Summary covers every played move. Follow it with Moves or Close.
func (r *Review) Summary() (*pb.ReviewSummary, error) { return r.replay.awaitHead() }

// Moves yields each move once, and ends after an error. Leaving the loop cancels the call, and
// another loop goes on with a new one.
func (r *Review) Moves() iter.Seq2[*pb.ReviewedMove, error] { return r.replay.all }

// Close cancels the call for good. Any goroutine may call it, and a loop over Moves needs none.
func (r *Review) Close() { r.replay.responses.close() }

// VariantTrace is the play of a variant.
type VariantTrace struct {
	replay replay[pb.TraceVariantResponse, pb.Outcome, pb.Move]
}

// Outcome tells how the variant ends. Follow it with Moves or Close.
func (t *VariantTrace) Outcome() (*pb.Outcome, error) { return t.replay.awaitHead() }

// Moves yields each move once, and ends after an error. Leaving the loop cancels the call, and
// another loop goes on with a new one.
func (t *VariantTrace) Moves() iter.Seq2[*pb.Move, error] { return t.replay.all }

// Close cancels the call for good. Any goroutine may call it, and a loop over Moves needs none.
func (t *VariantTrace) Close() { t.replay.responses.close() }

// Variant is a game's shape and its players. The zero value is a row with best play.
type Variant struct {
	Shape                pb.Shape
	PlayerOne, PlayerTwo pb.Strategy
}

// Trace streams optimal play to the end of the game. Nothing is sent until the result is read,
// and nums must not change until then or meanwhile.
func (c *Client) Trace(ctx context.Context, nums []int64, options ...CallOption) *Trace {
	request := &pb.TraceRequest{Nums: nums, BatchSize: movesInAResponse}
	split := func(it *pb.TraceResponse) (*pb.Prediction, []*pb.Move, int32) {
		if n := len(it.Moves); n > 0 {
			request.ResumeAfterPly = it.Moves[n-1].Ply
		}
		return it.Prediction, it.Moves, it.RemainingMoveCount
	}
	return &Trace{newReplay(c.attempts(ctx, "Trace"), c.stub.Trace, request, options, split)}
}

// Review streams the played moves, each graded against optimal play. It is read as a Trace is.
func (c *Client) Review(ctx context.Context, nums []int64, played []pb.Side, options ...CallOption) *Review {
	request := &pb.ReviewRequest{Nums: nums, Played: slices.Clip(played), BatchSize: movesInAResponse}
	split := func(it *pb.ReviewResponse) (*pb.ReviewSummary, []*pb.ReviewedMove, int32) {
		if n := len(it.Moves); n > 0 {
			request.ResumeAfterPly = it.Moves[n-1].GetPlayedMove().GetPly()
		}
		return it.Summary, it.Moves, it.RemainingMoveCount
	}
	return &Review{newReplay(c.attempts(ctx, "Review"), c.stub.Review, request, options, split)}
}

// TraceVariant streams a game in which the numbers form a circle, or a player is greedy. It is read as a Trace is.
func (c *Client) TraceVariant(ctx context.Context, nums []int64, variant Variant, options ...CallOption) *VariantTrace {
	request := &pb.TraceVariantRequest{
		Nums: nums, Shape: variant.Shape, PlayerOne: variant.PlayerOne, PlayerTwo: variant.PlayerTwo, BatchSize: movesInAResponse,
	}
	split := func(it *pb.TraceVariantResponse) (*pb.Outcome, []*pb.Move, int32) {
		if n := len(it.Moves); n > 0 {
			request.ResumeAfterPly = it.Moves[n-1].Ply
		}
		return it.Outcome, it.Moves, it.RemainingMoveCount
	}
	return &VariantTrace{newReplay(c.attempts(ctx, "TraceVariant"), c.stub.TraceVariant, request, options, split)}
}

// replay is a stream of responses R, with a head H and moves M.
type replay[R, H, M any] struct {
	responses responses[R]
	request   resumable
	// split takes a response apart, and makes the request ask for what follows it.
	split func(*R) (head *H, moves []*M, remaining int32)
	head  *H
	// Those that have arrived, and that the caller has not been handed.
	moves  []*M
	isDone bool
	// About the options.
	err error
}

type resumable interface {
	proto.Message
	GetResumeAfterPly() int32
}

func newReplay[Q resumable, R, H, M any](
	a *attempts, call method[Q, grpc.ServerStreamingClient[R]], request Q, options []CallOption, split func(*R) (*H, []*M, int32),
) replay[R, H, M] {
	start := func(ctx context.Context) (grpc.ServerStreamingClient[R], error) {
		// Interceptors may keep the message, so they get one that does not change.
		return call(ctx, proto.CloneOf(request))
	}
	return replay[R, H, M]{
		responses: responses[R]{attempts: a, start: start}, request: request, split: split, err: apply(request, options),
	}
}

func (r *replay[R, H, M]) all(yield func(*M, error) bool) {
	defer r.responses.leave()
	for move, err := r.take(); move != nil || err != nil; move, err = r.take() {
		if !yield(move, err) || err != nil {
			return
		}
	}
}

// take gives nil after the last move.
func (r *replay[R, H, M]) take() (move *M, err error) {
	r.responses.reading.Lock()
	defer r.responses.reading.Unlock()
	for len(r.moves) == 0 {
		if r.isDone {
			return nil, nil
		}
		if err := r.refill(); err != nil {
			return nil, err
		}
	}
	move, r.moves = r.moves[0], r.moves[1:]
	return move, nil
}

func (r *replay[R, H, M]) awaitHead() (*H, error) {
	r.responses.reading.Lock()
	defer r.responses.reading.Unlock()
	if r.head != nil {
		return r.head, nil
	}
	err := r.refill()
	return r.head, err
}

func (r *replay[R, H, M]) refill() error {
	if r.err != nil {
		return r.err
	}
	response, err := r.responses.next(int64(r.request.GetResumeAfterPly()))
	if err != nil {
		return err
	}
	head, moves, remaining := r.split(response)
	if r.head == nil && head == nil {
		r.responses.stop()
		r.err = malformed("the first has no prediction, summary or outcome")
		return r.err
	}
	if r.head == nil {
		r.head = head
	}
	if r.moves, r.isDone = moves, remaining == 0; r.isDone {
		r.responses.finish()
	}
	return nil
}

package gameanalyzer

import (
	"cmp"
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
	*replay[pb.TraceResponse, pb.Prediction, pb.Move]
}

// Prediction is for the position after the played moves. Follow it with Moves or Close.
func (t *Trace) Prediction() (*pb.Prediction, error) { return t.awaitHead() }

// DecimalTrace is optimal play, with figures as exact decimals.
type DecimalTrace struct {
	*replay[pb.TraceDecimalResponse, pb.Solution, pb.DecimalMove]
}

// Solution tells how the game ends, from the position after the played moves. Follow it with Moves or Close.
func (t *DecimalTrace) Solution() (*pb.Solution, error) { return t.awaitHead() }

// Review is the graded moves of a played game.
type Review struct {
	*replay[pb.ReviewResponse, pb.ReviewSummary, pb.ReviewedMove]
}

// Summary covers every played move. Follow it with Moves or Close.
func (r *Review) Summary() (*pb.ReviewSummary, error) { return r.awaitHead() }

// VariantTrace is the play of a variant.
type VariantTrace struct {
	*replay[pb.TraceVariantResponse, pb.Outcome, pb.Move]
}

// Outcome tells how the variant ends. Follow it with Moves or Close.
func (t *VariantTrace) Outcome() (*pb.Outcome, error) { return t.awaitHead() }

// Variant is a game's shape and its players. The zero value is a row with best play.
type Variant struct {
	Shape                pb.Shape
	PlayerOne, PlayerTwo pb.Strategy
}

// Trace streams optimal play to the end of the game. Nothing is sent until the result is read,
// and nums must not change until then or meanwhile.
func (c *Client) Trace(ctx context.Context, nums []int64, options ...CallOption) *Trace {
	request := &pb.TraceRequest{Nums: nums, BatchSize: movesInAResponse}
	a := c.attempts(ctx, "Trace")
	return &Trace{newReplay(a, a.stub.Trace, request, options, (*pb.TraceResponse).GetPrediction, (*pb.Move).GetPly)}
}

// TraceDecimal is Trace for exact decimals such as "9.99", and for integers whose sum passes 64 bits.
func (c *Client) TraceDecimal(ctx context.Context, nums []string, options ...CallOption) *DecimalTrace {
	request := &pb.TraceDecimalRequest{Nums: sendable(nums), BatchSize: movesInAResponse}
	a := c.attempts(ctx, "TraceDecimal")
	return &DecimalTrace{newReplay(a, a.stub.TraceDecimal, request, options, (*pb.TraceDecimalResponse).GetSolution, (*pb.DecimalMove).GetPly)}
}

// Review streams the played moves, each graded against optimal play. It is read as a Trace is.
func (c *Client) Review(ctx context.Context, nums []int64, played []pb.Side, options ...CallOption) *Review {
	request := &pb.ReviewRequest{Nums: nums, Played: slices.Clip(played), BatchSize: movesInAResponse}
	ply := func(it *pb.ReviewedMove) int32 { return it.GetPlayedMove().GetPly() }
	a := c.attempts(ctx, "Review")
	return &Review{newReplay(a, a.stub.Review, request, options, (*pb.ReviewResponse).GetSummary, ply)}
}

// TraceVariant streams a game in which the numbers form a circle, or a player is greedy. It is read as a Trace is.
func (c *Client) TraceVariant(ctx context.Context, nums []int64, variant Variant, options ...CallOption) *VariantTrace {
	request := &pb.TraceVariantRequest{
		Nums: nums, Shape: variant.Shape, PlayerOne: variant.PlayerOne, PlayerTwo: variant.PlayerTwo, BatchSize: movesInAResponse,
	}
	a := c.attempts(ctx, "TraceVariant")
	return &VariantTrace{newReplay(a, a.stub.TraceVariant, request, options, (*pb.TraceVariantResponse).GetOutcome, (*pb.Move).GetPly)}
}

// replay is a stream of responses R, with a head H and moves M.
type replay[R, H, M any] struct {
	responses responses[R]
	headOf    func(*R) *H
	plyOf     func(*M) int32
	head      *H
	// The last that has arrived.
	ply int32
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

// batch is what every R has.
type batch[M any] interface {
	GetMoves() []*M
	GetRemainingMoveCount() int32
}

func newReplay[Q resumable, R, H, M any](
	a *attempts, call method[Q, grpc.ServerStreamingClient[R]], request Q, options []CallOption, headOf func(*R) *H, plyOf func(*M) int32,
) *replay[R, H, M] {
	r := &replay[R, H, M]{headOf: headOf, plyOf: plyOf, err: apply(request, options)}
	r.ply, r.responses.attempts = request.GetResumeAfterPly(), a
	r.responses.start = func(ctx context.Context) (grpc.ServerStreamingClient[R], error) {
		// Interceptors may keep the message, so they get one that does not change.
		next := proto.CloneOf(request)
		if err := apply(next, []CallOption{WithResumeAfterPly(r.ply)}); err != nil {
			return nil, err
		}
		return call(ctx, next)
	}
	return r
}

// Moves yields each move once, and ends after an error. Leaving the loop cancels the call, and
// another loop goes on with a new one.
func (r *replay[R, H, M]) Moves() iter.Seq2[*M, error] { return r.all }

// Close cancels the call for good. Any goroutine may call it, and a loop over Moves needs none.
func (r *replay[R, H, M]) Close() { r.responses.close() }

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
	response, err := r.responses.next(int64(r.ply))
	if err != nil {
		return err
	}
	if r.head = cmp.Or(r.head, r.headOf(response)); r.head == nil {
		r.responses.stop()
		r.err = malformed("the first has no prediction, solution, summary or outcome")
		return r.err
	}
	it := any(response).(batch[M])
	if r.moves = it.GetMoves(); len(r.moves) > 0 {
		r.ply = r.plyOf(r.moves[len(r.moves)-1])
	}
	if r.isDone = it.GetRemainingMoveCount() == 0; r.isDone {
		r.responses.finish()
	}
	return nil
}

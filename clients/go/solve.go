package gameanalyzer

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"google.golang.org/grpc"

	pb "gameanalyzer/v1"
)

// Even of the longest decimals, so many stay under 1 MiB.
const numbersInAMessage = 10_000

// Numbers is a game for Solve. FromSlice and FromSeq make one.
type Numbers struct {
	messages     iter.Seq2[*pb.SolveRequest, error]
	isRepeatable bool
}

// FromSlice takes integers, or exact decimals such as "9.99". A broken call is repeated.
func FromSlice[N int64 | string](nums []N) Numbers {
	return Numbers{isRepeatable: true, messages: func(yield func(*pb.SolveRequest, error) bool) {
		for part := range slices.Chunk(nums, numbersInAMessage) {
			if !yield(message(part), nil) {
				return
			}
		}
	}}
}

// FromSeq takes the same while they are uploaded, so a broken call is not repeated. If nums
// yields an error, Solve cancels the upload and returns that error.
func FromSeq[N int64 | string](nums iter.Seq2[N, error]) Numbers {
	return Numbers{messages: func(yield func(*pb.SolveRequest, error) bool) {
		var part []N
		for number, err := range nums {
			if err != nil {
				yield(nil, err)
				return
			}
			if part = append(part, number); len(part) == numbersInAMessage {
				if !yield(message(part), nil) {
					return
				}
				part = make([]N, 0, numbersInAMessage)
			}
		}
		if len(part) > 0 {
			yield(message(part), nil)
		}
	}}
}

func message(part any) *pb.SolveRequest {
	nums, _ := part.([]int64)
	decimals, _ := part.([]string)
	return &pb.SolveRequest{Nums: nums, DecimalNums: sendable(decimals)}
}

// sendable replaces bytes that protobuf would refuse. This way the server names the bad number.
func sendable(decimals []string) []string {
	valid := make([]string, len(decimals))
	for index, decimal := range decimals {
		valid[index] = strings.ToValidUTF8(decimal, "\uFFFD")
	}
	return valid
}

// Solved tells how a game ends, and has its optimal line as runs of moves from one side.
type Solved struct {
	Solution *pb.Solution
	// The side of the first run, and unspecified if there is none. The sides then alternate.
	FirstSide pb.Side
	// Each is at least 1.
	RunLengths []int64
}

// SolvedMove is a move of a solved game. Ply counts from 1, and its number is nums[Index].
type SolvedMove struct {
	Ply    int64
	Player pb.Player
	Side   pb.Side
	Index  int64
}

// Moves yields the optimal line, which is made as it is asked for.
func (s *Solved) Moves() iter.Seq[SolvedMove] {
	return func(yield func(SolvedMove) bool) {
		ply, left, right := int64(0), int64(0), s.Solution.GetNumberCount()-1
		isLeft := s.FirstSide == pb.Side_SIDE_LEFT
		for _, length := range s.RunLengths {
			for range length {
				move := SolvedMove{Ply: ply + 1, Player: pb.Player_PLAYER_ONE + pb.Player(ply%2)}
				if ply++; isLeft {
					move.Side, move.Index, left = pb.Side_SIDE_LEFT, left, left+1
				} else {
					move.Side, move.Index, right = pb.Side_SIDE_RIGHT, right, right-1
				}
				if !yield(move) {
					return
				}
			}
			isLeft = !isLeft
		}
	}
}

// Solve solves a game of any length and any numbers. It reads them on the caller's goroutine.
func (c *Client) Solve(ctx context.Context, nums Numbers) (solved *Solved, err error) {
	if nums.messages == nil {
		nums = FromSlice[int64](nil)
	}
	a := c.attempts(ctx, "Solve")
	var inputErr error
	attempt := func() error {
		// Unless the upload is complete, this cancels it. To end it would ask for an answer.
		ctx, cancel := a.begin()
		defer cancel()
		stream, err := a.stub.Solve(ctx)
		if err != nil {
			return err
		}
		var count int64
		for request, err := range nums.messages {
			if inputErr = err; err != nil {
				return err
			}
			count += int64(len(request.Nums) + len(request.DecimalNums))
			if err := stream.Send(request); errors.Is(err, io.EOF) {
				break // The call has ended, and Recv tells why.
			} else if err != nil {
				return err
			}
		}
		if err := stream.CloseSend(); err != nil {
			return err
		}
		header, _ := stream.Header() // Recv tells of any failure.
		a.noteHeader(header)
		solved, err = collect(stream, count)
		return err
	}
	if nums.isRepeatable {
		err = a.repeat(0, attempt)
	} else if err = a.ended(); err == nil {
		if err = attempt(); err != nil && inputErr == nil {
			err = a.explain(err)
		}
	}
	return solved, err
}

func collect(stream grpc.ServerStreamingClient[pb.SolveResponse], count int64) (*Solved, error) {
	response, err := receive(stream)
	if err != nil {
		return nil, err
	}
	// Some HTTP/2 stacks end an upload before they reset it, and the server then solves what it has.
	if response.Solution == nil || response.Solution.NumberCount != count {
		return nil, unavailable("the server solved only a part of the upload")
	}
	solved := &Solved{Solution: response.Solution, FirstSide: response.FirstSide, RunLengths: response.RunLengths}
	for response.RemainingMoveCount > 0 {
		if response, err = receive(stream); err != nil {
			return nil, err
		}
		solved.RunLengths = append(solved.RunLengths, response.RunLengths...)
	}
	// With its status read, the server does not count the call as cancelled.
	_, _ = stream.Recv()
	return solved, nil
}

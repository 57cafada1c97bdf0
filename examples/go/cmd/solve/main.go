// Solve uploads the integers on standard input in parts, and prints the result and the first moves.
//
// Usage: solve [ADDRESS] < NUMBERS
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"gameanalyzer/internal/connection"
	pb "gameanalyzer/v1"
)

const (
	partLength = 100_000 // Under 1 MiB a message.
	shownMoves = 10
)

func solve(ctx context.Context, client pb.GameAnalyzerClient, nums []int64) ([]*pb.SolveResponse, error) {
	stream, err := client.Solve(ctx)
	if err != nil {
		return nil, err
	}
	for part := range slices.Chunk(nums, partLength) {
		if err := stream.Send(&pb.SolveRequest{Nums: part}); errors.Is(err, io.EOF) {
			break // The server has ended the call, and Recv tells why.
		} else if err != nil {
			return nil, err
		}
	}
	if err := stream.CloseSend(); err != nil {
		return nil, err
	}
	var responses []*pb.SolveResponse
	for {
		response, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return responses, nil
		} else if err != nil {
			return nil, err
		}
		responses = append(responses, response)
	}
}

func show(responses []*pb.SolveResponse, nums []int64) {
	result := responses[0].Solution
	fmt.Printf("Winner: player %d (score %s to %s)\n", result.Winner, result.PlayerOneScore, result.PlayerTwoScore)
	ply := 0
	for _, response := range responses {
		left := response.FirstSide == pb.Side_SIDE_LEFT
		for _, length := range response.RunLengths {
			for range min(length, int64(shownMoves-ply)) {
				side, value, rest := "left", nums[0], nums[1:]
				if !left {
					side, value, rest = "right", nums[len(nums)-1], nums[:len(nums)-1]
				}
				fmt.Printf("%d. player %d takes %d from the %s\n", ply+1, ply%2+1, value, side)
				ply, nums = ply+1, rest
			}
			left = !left
		}
	}
	if len(nums) > 0 {
		fmt.Printf("and %d more\n", len(nums))
	}
}

func read(input io.Reader) ([]int64, error) {
	words := bufio.NewScanner(input)
	words.Split(bufio.ScanWords)
	var nums []int64
	for words.Scan() {
		num, err := strconv.ParseInt(words.Text(), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("not a 64-bit integer: %s", words.Text())
		}
		nums = append(nums, num)
	}
	return nums, words.Err()
}

func usage(problem any) {
	fmt.Fprintf(os.Stderr, "error: %v\narguments: [ADDRESS] < NUMBERS\n", problem)
	os.Exit(2)
}

func main() {
	address := "localhost:50051"
	if len(os.Args) > 2 {
		usage("the numbers go on standard input")
	} else if len(os.Args) == 2 {
		address = os.Args[1]
	}
	conn, err := connection.Dial(address)
	if err != nil {
		usage(err)
	}
	defer conn.Close()
	nums, err := read(os.Stdin)
	if err != nil {
		usage(err)
	}

	ctx := context.Background()
	responses, err := connection.Retrying(ctx, func() ([]*pb.SolveResponse, error) {
		return solve(ctx, pb.NewGameAnalyzerClient(conn), nums)
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", connection.Describe(err))
		os.Exit(1)
	}
	show(responses, nums)
}

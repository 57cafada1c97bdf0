// Solve solves the integers on standard input, and prints the result and the first moves.
//
// Usage: solve [ADDRESS] < NUMBERS
package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strconv"

	"example/internal/settings"
	"gameanalyzer"
	pb "gameanalyzer/v1"
)

const shownMoves = 10

func show(solved *gameanalyzer.Solved, nums []int64) {
	result := solved.Solution
	fmt.Printf("Winner: player %d (score %s to %s)\n", result.Winner, result.PlayerOneScore, result.PlayerTwoScore)
	for move := range solved.Moves() {
		if move.Ply > shownMoves {
			fmt.Printf("and %d more\n", len(nums)-shownMoves)
			break
		}
		side := "right"
		if move.Side == pb.Side_SIDE_LEFT {
			side = "left"
		}
		fmt.Printf("%d. player %d takes %d from the %s\n", move.Ply, move.Player, nums[move.Index], side)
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
	client, err := settings.Connect(address)
	if err != nil {
		usage(err)
	}
	defer client.Close()
	nums, err := read(os.Stdin)
	if err != nil {
		usage(err)
	}

	solved, err := client.Solve(context.Background(), gameanalyzer.FromSlice(nums))
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", settings.Describe(err))
		os.Exit(1)
	}
	show(solved, nums)
}

// Driver makes this package's calls for the suite in tests/integration/client_suite. See drivers.py there.
package main

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	ga "gameanalyzer"
	pb "gameanalyzer/v1"
)

var (
	in        = bufio.NewReader(os.Stdin)
	out       = bufio.NewWriter(os.Stdout)
	errSource = errors.New("the source failed")
	client    *ga.Client
	conn      *grpc.ClientConn
)

type call struct {
	Method, Source           string
	Request                  json.RawMessage
	TimeoutMs, CancelAfterMs int
	LeaveAt                  int
	WaitAt                   []int
	Bare, Again, Unread      bool
	Shared                   bool
	Headers                  map[string]string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ms(count int) time.Duration { return time.Duration(count) * time.Millisecond }

func say(words ...any) { fmt.Fprintln(out, words...) }

func read(into any) bool {
	out.Flush()
	line, err := in.ReadBytes('\n')
	return err == nil && json.Unmarshal(line, into) == nil
}

func wait() {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	say("waiting", stats.HeapAlloc)
	read(new(any))
}

func parse[M proto.Message](c call, request M) M {
	return must(request, protojson.Unmarshal(c.Request, request))
}

func describe(err *ga.Error) string { return fmt.Sprint(int(err.Code), " ", cmp.Or(err.Reason, "-")) }

func joined(nums []int64) string { return strings.Trim(fmt.Sprint(nums), "[]") }

func moveLine(it *pb.Move) string {
	return fmt.Sprint(it.Ply, it.Index, it.Value, it.Evaluation.GetMarginIfLeft())
}

func answer[T any](value T, err error) func(func(T)) error {
	return func(show func(T)) error {
		if err == nil {
			show(value)
		}
		return err
	}
}

func show[T any](c call, items iter.Seq2[T, error], line func(T) string) error {
	if c.Unread {
		return nil
	}
	if c.Shared {
		var lines [2][]string
		var readers sync.WaitGroup
		for reader := range lines {
			readers.Go(func() {
				for item, err := range items {
					lines[reader] = append(lines[reader], line(must(item, err)))
				}
			})
		}
		readers.Wait()
		ply := func(line string) int { return must(strconv.Atoi(strings.Fields(line)[0])) }
		all := slices.Concat(lines[:]...)
		slices.SortFunc(all, func(one, other string) int { return ply(one) - ply(other) })
		say(strings.Join(all, "\n"))
		return nil
	}
	count := 0
	for item, err := range items {
		if err != nil {
			return err
		}
		say(line(item))
		if count++; count == c.LeaveAt {
			break
		} else if slices.Contains(c.WaitAt, count) {
			wait()
		}
	}
	if c.Again {
		return show(call{}, items, line)
	}
	return nil
}

func numbers[N int64 | string](c call, nums []N, cancel func()) ga.Numbers {
	if c.Source == "" {
		return ga.FromSlice(nums)
	}
	return ga.FromSeq(func(yield func(N, error) bool) {
		for _, number := range nums {
			if !yield(number, nil) {
				return
			}
		}
		switch c.Source {
		case "fail":
			wait()
			yield(nums[0], errSource)
		case "cancel":
			wait()
			cancel()
		}
	})
}

func optionsIf(wanted bool, option ga.CallOption, others ...ga.CallOption) []ga.CallOption {
	if wanted {
		return append(others, option)
	}
	return others
}

func run(c call) error {
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(ms(c.TimeoutMs), time.Hour))
	if c.CancelAfterMs > 0 {
		time.AfterFunc(ms(c.CancelAfterMs), cancel)
	}
	// To cancel on return would hide a call that the package leaves open.
	_ = cancel
	for name, value := range c.Headers {
		ctx = metadata.AppendToOutgoingContext(ctx, name, value)
	}
	switch c.Method {
	case "Predict":
		r := parse(c, &pb.PredictRequest{})
		it, err := client.Predict(ctx, r.Nums, ga.WithPlayed(r.Played...), ga.WithAlgorithm(r.Algorithm))
		return answer(it, err)(func(it *pb.Prediction) { say(it.Margin) })
	case "Explain":
		return answer(client.Explain(ctx, parse(c, &pb.ExplainRequest{}).Nums))(func(it *pb.ExplainResponse) {
			say(it.Prediction.Margin, len(it.Blocks))
		})
	case "ChooseMove":
		r := parse(c, &pb.ChooseMoveRequest{})
		it, err := client.ChooseMove(ctx, r.Nums, r.Level, r.Seed, ga.WithPlayed(r.Played...))
		return answer(it, err)(func(it *pb.ChooseMoveResponse) { say(moveLine(it.ChosenMove)) })
	case "Deal":
		return answer(client.Deal(ctx, parse(c, &pb.DealRequest{})))(func(it *pb.DealResponse) { say(joined(it.Nums)) })
	case "BatchPredict":
		results, err := client.BatchPredict(ctx, parse(c, &pb.BatchPredictRequest{}).Games)
		for _, it := range results {
			if failure, ok := errors.AsType[*ga.Error](it.Err); ok {
				say(failure.Reason)
			} else {
				say(it.Prediction.Margin)
			}
		}
		return err
	case "Export":
		r := parse(c, &pb.ExportRequest{})
		return show(c, client.Export(ctx, r.Games, r.Content), func(it ga.ExportPart) string {
			return fmt.Sprint(it.RowCount, " ", base64.StdEncoding.EncodeToString(it.ArrowStream))
		})
	case "Solve":
		r := parse(c, &pb.SolveRequest{})
		nums := numbers(c, r.Nums, cancel)
		if len(r.DecimalNums) > 0 {
			nums = numbers(c, r.DecimalNums, cancel)
		}
		return answer(client.Solve(ctx, nums))(func(it *ga.Solved) {
			say(it.Solution.Margin, joined(append([]int64{int64(it.FirstSide)}, it.RunLengths...)))
			var digest int64
			for it := range it.Moves() {
				digest = (31*digest + it.Ply + 3*int64(it.Player) + 5*int64(it.Side) + 7*it.Index) % 1_000_003
			}
			say(digest)
		})
	case "Trace":
		r := parse(c, &pb.TraceRequest{})
		options := optionsIf(r.Evaluate, ga.WithEvaluation(), ga.WithPlayed(r.Played...), ga.WithResumeAfterPly(r.ResumeAfterPly))
		trace := client.Trace(ctx, r.Nums, options...)
		if err := answer(trace.Prediction())(func(it *pb.Prediction) { say(it.Margin) }); err != nil {
			return err
		}
		return show(c, trace.Moves(), moveLine)
	case "TraceDecimal":
		r := parse(c, &pb.TraceDecimalRequest{})
		trace := client.TraceDecimal(ctx, r.Nums, ga.WithPlayed(r.Played...), ga.WithResumeAfterPly(r.ResumeAfterPly))
		if err := answer(trace.Solution())(func(it *pb.Solution) { say(it.Margin) }); err != nil {
			return err
		}
		return show(c, trace.Moves(), func(it *pb.DecimalMove) string { return fmt.Sprintf("%d %d %s", it.Ply, it.Index, it.Value) })
	case "TraceVariant":
		r := parse(c, &pb.TraceVariantRequest{})
		options := optionsIf(r.OutcomeOnly, ga.WithOutcomeOnly(), ga.WithResumeAfterPly(r.ResumeAfterPly))
		trace := client.TraceVariant(ctx, r.Nums, ga.Variant{Shape: r.Shape, PlayerOne: r.PlayerOne, PlayerTwo: r.PlayerTwo}, options...)
		if err := answer(trace.Outcome())(func(it *pb.Outcome) { say(it.Margin) }); err != nil {
			return err
		}
		return show(c, trace.Moves(), moveLine)
	case "Review":
		r := parse(c, &pb.ReviewRequest{})
		options := optionsIf(r.SummaryOnly, ga.WithSummaryOnly(), ga.WithResumeAfterPly(r.ResumeAfterPly))
		review := client.Review(ctx, r.Nums, r.Played, options...)
		if err := answer(review.Summary())(func(it *pb.ReviewSummary) { say(it.After.Margin) }); err != nil {
			return err
		}
		return show(c, review.Moves(), func(it *pb.ReviewedMove) string { return fmt.Sprint(moveLine(it.PlayedMove), " ", it.PointsLost) })
	case "Time":
		nums, began := parse(c, &pb.TraceRequest{}).Nums, time.Now()
		total := sum(ctx, nums, c.Bare)
		say(time.Since(began).Seconds(), total)
		return nil
	}
	panic(c.Method)
}

func sum(ctx context.Context, nums []int64, bare bool) (total int64) {
	if !bare {
		for move, err := range client.Trace(ctx, nums).Moves() {
			total += must(move, err).Value
		}
		return total
	}
	stream := must(pb.NewGameAnalyzerClient(conn).Trace(ctx, &pb.TraceRequest{Nums: nums, BatchSize: 1000}))
	for response, err := stream.Recv(); err != io.EOF; response, err = stream.Recv() {
		for _, move := range must(response, err).Moves {
			total += move.Value
		}
	}
	return total
}

func ask[T any](what string) (value T, err error) {
	var answer *T
	say("asking", what)
	if read(&answer); answer == nil {
		return value, errSource
	}
	return *answer, nil
}

func connect() (*ga.Client, error) {
	var it struct {
		Address, Ca, Cert, Key, ServerName string
		AskToken, AskHeaders               bool
		Headers                            map[string]string
		Token                              *string
		Wrap                               bool
		RetryForMs                         *int
	}
	read(&it)
	options := []ga.Option{ga.WithOnRetry(func(it ga.Retry) {
		say("retry", it.Method, describe(it.Err), it.Delay.Milliseconds(), it.ResumeAfter)
		out.Flush()
	})}
	if it.Ca != "" {
		config := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: it.ServerName}
		config.RootCAs.AppendCertsFromPEM([]byte(it.Ca))
		if it.Cert != "" {
			config.Certificates = []tls.Certificate{must(tls.X509KeyPair([]byte(it.Cert), []byte(it.Key)))}
		}
		options = append(options, ga.WithTLS(config))
	}
	if it.Token != nil {
		options = append(options, ga.WithToken(*it.Token))
	}
	if it.AskToken {
		options = append(options, ga.WithTokenFunc(func(context.Context) (string, error) { return ask[string]("token") }))
	}
	if it.AskHeaders {
		options = append(options, ga.WithHeadersFunc(func(context.Context) (map[string]string, error) {
			return ask[map[string]string]("headers")
		}))
	}
	options = append(options, ga.WithHeaders(it.Headers))
	if it.RetryForMs != nil {
		options = append(options, ga.WithRetryFor(ms(*it.RetryForMs)))
	}
	conn, _ = grpc.NewClient(it.Address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if it.Wrap {
		return ga.Wrap(conn, options...)
	}
	return ga.NewClient(it.Address, options...)
}

func main() {
	defer out.Flush()
	var err error
	if client, err = connect(); err != nil {
		say("refused", err)
		return
	}
	say("ready")
	for c := (call{}); read(&c); c = (call{}) {
		if c.Method == "Close" {
			client.Close()
			conn.Close()
			for began := time.Now(); runtime.NumGoroutine() > 1 && time.Since(began) < 10*time.Second; {
				time.Sleep(10 * time.Millisecond)
			}
			say("left", runtime.NumGoroutine()-1)
			say("end")
		} else if err := run(c); err == nil {
			say("end")
		} else if failure, ok := errors.AsType[*ga.Error](err); ok && failure.Code == codes.InvalidArgument && failure.Reason == "" {
			say("refused", failure.Message)
		} else if ok {
			if status.Code(err) != failure.Code {
				panic(status.Code(err))
			}
			if failure.Game != nil {
				failure.Message += fmt.Sprintf(" (game %d)", *failure.Game)
			}
			say("error", describe(failure), failure.Message)
		} else if err == errSource {
			say("raised")
		} else {
			panic(err)
		}
	}
}

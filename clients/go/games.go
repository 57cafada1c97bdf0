package gameanalyzer

import (
	"context"
	"io"
	"iter"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	pb "gameanalyzer/v1"
)

const (
	maxGames = 10_000
	// The numbers, moves and games in a part, until a server refuses so many.
	firstMaxSize = 2_000_000
)

// Result is one game's prediction, or else its *Error.
type Result struct {
	Prediction *pb.Prediction
	Err        error
}

// BatchPredict predicts any count of games. One that cannot be played has its error in its place.
func (c *Client) BatchPredict(ctx context.Context, games []*pb.Game) ([]Result, error) {
	a, p := c.attempts(ctx, "BatchPredict"), parts{games: games, maxSize: firstMaxSize}
	results := make([]Result, 0, len(games))
	for len(results) < len(games) {
		request := &pb.BatchPredictRequest{Games: p.from(len(results))}
		response, err := unary(a, int64(len(results)), a.stub.BatchPredict, request, nil)
		switch {
		case isTooLarge(err):
			if !p.halve() {
				results = append(results, Result{Err: err})
			}
		case err != nil:
			return nil, err
		case len(response.Results) != len(request.Games):
			return nil, malformed("it has not one result for each game")
		}
		for _, it := range response.GetResults() {
			results = append(results, result(it))
		}
	}
	return results, nil
}

func result(it *pb.BatchResult) Result {
	if failure := it.GetFailure(); failure != nil {
		return Result{Err: &Error{Code: codes.Code(failure.Code), Reason: failure.Reason, Message: failure.Message}}
	}
	if it.GetPrediction() == nil {
		return Result{Err: malformed("a result is empty")}
	}
	return Result{Prediction: it.GetPrediction()}
}

// ExportPart is the next rows of an exported table.
type ExportPart struct {
	// An Arrow IPC stream, to be read by itself. Its column game counts over all games of the export.
	ArrowStream []byte
	// How many rows that holds.
	RowCount int
}

// Export streams the moves or the results of any count of games, as one table. A bad game fails
// the call. The loop ends after an error. Leaving it cancels the call, and another loop goes on
// with a new one.
func (c *Client) Export(ctx context.Context, games []*pb.Game, content pb.Content) iter.Seq2[ExportPart, error] {
	e := export{parts: parts{games: games, maxSize: firstMaxSize}, content: content}
	e.attempts = c.attempts(ctx, "Export")
	e.start = func(ctx context.Context) (grpc.ServerStreamingClient[pb.ExportResponse], error) {
		request := &pb.ExportRequest{Games: e.from(e.game), Content: content, SkipRows: e.skipRows, FirstGame: int32(e.game)}
		return e.stub.Export(ctx, request)
	}
	return func(yield func(ExportPart, error) bool) {
		defer e.leave()
		for {
			if part, err := e.nextPart(); err == io.EOF || !yield(part, err) || err != nil {
				return
			}
		}
	}
}

type export struct {
	responses[pb.ExportResponse]
	parts
	content pb.Content
	// A new request starts at this game, and skips those of its rows that have arrived.
	game     int
	skipRows int64
	rows     int64
	isDone   bool
}

// nextPart gives io.EOF after the last.
func (e *export) nextPart() (ExportPart, error) {
	e.reading.Lock()
	defer e.reading.Unlock()
	if e.isDone {
		return ExportPart{}, io.EOF
	}
	response, err := e.next(e.rows)
	for isTooLarge(err) && e.halve() {
		response, err = e.next(e.rows)
	}
	if isTooLarge(err) {
		return ExportPart{}, fromStatus(err).inGame(e.game)
	} else if err != nil {
		return ExportPart{}, err
	}
	e.rows += int64(response.RowCount)
	e.skipRows += int64(response.RowCount)
	for ; e.game < e.end && e.skipRows >= e.rowsOf(e.games[e.game]); e.game++ {
		e.skipRows -= e.rowsOf(e.games[e.game])
	}
	if int(response.FirstGame) != e.first || response.RowCount == 0 && e.game < e.end {
		message := "the server does not number and count an export's rows; upgrade the server"
		return ExportPart{}, &Error{Code: codes.Unimplemented, Message: message}
	}
	if response.RemainingRowCount == 0 {
		e.finish()
		e.game, e.skipRows, e.isDone = e.end, 0, e.end == len(e.games)
	}
	return ExportPart{ArrowStream: response.ArrowStream, RowCount: int(response.RowCount)}, nil
}

func (e *export) rowsOf(game *pb.Game) int64 {
	switch e.content {
	case pb.Content_CONTENT_RESULT:
		return 1
	case pb.Content_CONTENT_REVIEW:
		return int64(len(game.GetPlayed()))
	default:
		return int64(len(game.GetNums()) - len(game.GetPlayed()))
	}
}

// parts divides games among requests that fit a server's limits.
type parts struct {
	games   []*pb.Game
	maxSize int
	// The games of the latest request, and their size.
	first, end, size int
}

// from selects as many games as fit a request, and the first in any case.
func (p *parts) from(first int) []*pb.Game {
	p.first, p.size = first, 0
	for p.end = first; p.end < min(len(p.games), first+maxGames); p.end++ {
		size := p.size + 1 + len(p.games[p.end].GetNums()) + len(p.games[p.end].GetPlayed())
		if size > p.maxSize && p.end > first {
			break
		}
		p.size = size
	}
	return p.games[first:p.end]
}

// halve makes later parts half as large as the latest, unless that was one game.
func (p *parts) halve() bool {
	if p.end-p.first > 1 {
		p.maxSize = p.size / 2
	}
	return p.end-p.first > 1
}

func isTooLarge(err error) bool {
	return err != nil && fromStatus(err).Reason == "REQUEST_TOO_LARGE"
}

from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Player(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PLAYER_UNSPECIFIED: _ClassVar[Player]
    PLAYER_ONE: _ClassVar[Player]
    PLAYER_TWO: _ClassVar[Player]

class Side(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SIDE_UNSPECIFIED: _ClassVar[Side]
    SIDE_LEFT: _ClassVar[Side]
    SIDE_RIGHT: _ClassVar[Side]

class Algorithm(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ALGORITHM_UNSPECIFIED: _ClassVar[Algorithm]
    ALGORITHM_LINEAR: _ClassVar[Algorithm]
    ALGORITHM_MINIMAX: _ClassVar[Algorithm]
    ALGORITHM_MEMOIZED: _ClassVar[Algorithm]
    ALGORITHM_TABLE: _ClassVar[Algorithm]
    ALGORITHM_ROLLING_ROW: _ClassVar[Algorithm]

class Grade(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GRADE_UNSPECIFIED: _ClassVar[Grade]
    GRADE_BEST: _ClassVar[Grade]
    GRADE_MISTAKE: _ClassVar[Grade]
    GRADE_BLUNDER: _ClassVar[Grade]

class Stakes(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STAKES_UNSPECIFIED: _ClassVar[Stakes]
    STAKES_NONE: _ClassVar[Stakes]
    STAKES_POINTS: _ClassVar[Stakes]
    STAKES_GAME: _ClassVar[Stakes]

class Content(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CONTENT_UNSPECIFIED: _ClassVar[Content]
    CONTENT_LINE: _ClassVar[Content]
    CONTENT_EVALUATED_LINE: _ClassVar[Content]
    CONTENT_REVIEW: _ClassVar[Content]
    CONTENT_RESULT: _ClassVar[Content]

class Level(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    LEVEL_UNSPECIFIED: _ClassVar[Level]
    LEVEL_BEGINNER: _ClassVar[Level]
    LEVEL_EASY: _ClassVar[Level]
    LEVEL_MEDIUM: _ClassVar[Level]
    LEVEL_HARD: _ClassVar[Level]
    LEVEL_PERFECT: _ClassVar[Level]
    LEVEL_GREEDY: _ClassVar[Level]

class Difficulty(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DIFFICULTY_UNSPECIFIED: _ClassVar[Difficulty]
    DIFFICULTY_EASY: _ClassVar[Difficulty]
    DIFFICULTY_MEDIUM: _ClassVar[Difficulty]
    DIFFICULTY_HARD: _ClassVar[Difficulty]

class Shape(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SHAPE_UNSPECIFIED: _ClassVar[Shape]
    SHAPE_ROW: _ClassVar[Shape]
    SHAPE_CIRCLE: _ClassVar[Shape]

class Strategy(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STRATEGY_UNSPECIFIED: _ClassVar[Strategy]
    STRATEGY_BEST: _ClassVar[Strategy]
    STRATEGY_GREEDY: _ClassVar[Strategy]
PLAYER_UNSPECIFIED: Player
PLAYER_ONE: Player
PLAYER_TWO: Player
SIDE_UNSPECIFIED: Side
SIDE_LEFT: Side
SIDE_RIGHT: Side
ALGORITHM_UNSPECIFIED: Algorithm
ALGORITHM_LINEAR: Algorithm
ALGORITHM_MINIMAX: Algorithm
ALGORITHM_MEMOIZED: Algorithm
ALGORITHM_TABLE: Algorithm
ALGORITHM_ROLLING_ROW: Algorithm
GRADE_UNSPECIFIED: Grade
GRADE_BEST: Grade
GRADE_MISTAKE: Grade
GRADE_BLUNDER: Grade
STAKES_UNSPECIFIED: Stakes
STAKES_NONE: Stakes
STAKES_POINTS: Stakes
STAKES_GAME: Stakes
CONTENT_UNSPECIFIED: Content
CONTENT_LINE: Content
CONTENT_EVALUATED_LINE: Content
CONTENT_REVIEW: Content
CONTENT_RESULT: Content
LEVEL_UNSPECIFIED: Level
LEVEL_BEGINNER: Level
LEVEL_EASY: Level
LEVEL_MEDIUM: Level
LEVEL_HARD: Level
LEVEL_PERFECT: Level
LEVEL_GREEDY: Level
DIFFICULTY_UNSPECIFIED: Difficulty
DIFFICULTY_EASY: Difficulty
DIFFICULTY_MEDIUM: Difficulty
DIFFICULTY_HARD: Difficulty
SHAPE_UNSPECIFIED: Shape
SHAPE_ROW: Shape
SHAPE_CIRCLE: Shape
STRATEGY_UNSPECIFIED: Strategy
STRATEGY_BEST: Strategy
STRATEGY_GREEDY: Strategy

class Evaluation(_message.Message):
    __slots__ = ("margin_if_left", "margin_if_right")
    MARGIN_IF_LEFT_FIELD_NUMBER: _ClassVar[int]
    MARGIN_IF_RIGHT_FIELD_NUMBER: _ClassVar[int]
    margin_if_left: int
    margin_if_right: int
    def __init__(self, margin_if_left: _Optional[int] = ..., margin_if_right: _Optional[int] = ...) -> None: ...

class Prediction(_message.Message):
    __slots__ = ("winner", "tied", "margin", "player_one_score", "player_two_score", "next_player", "best_side", "evaluation")
    WINNER_FIELD_NUMBER: _ClassVar[int]
    TIED_FIELD_NUMBER: _ClassVar[int]
    MARGIN_FIELD_NUMBER: _ClassVar[int]
    PLAYER_ONE_SCORE_FIELD_NUMBER: _ClassVar[int]
    PLAYER_TWO_SCORE_FIELD_NUMBER: _ClassVar[int]
    NEXT_PLAYER_FIELD_NUMBER: _ClassVar[int]
    BEST_SIDE_FIELD_NUMBER: _ClassVar[int]
    EVALUATION_FIELD_NUMBER: _ClassVar[int]
    winner: Player
    tied: bool
    margin: int
    player_one_score: int
    player_two_score: int
    next_player: Player
    best_side: Side
    evaluation: Evaluation
    def __init__(self, winner: _Optional[_Union[Player, str]] = ..., tied: bool = ..., margin: _Optional[int] = ..., player_one_score: _Optional[int] = ..., player_two_score: _Optional[int] = ..., next_player: _Optional[_Union[Player, str]] = ..., best_side: _Optional[_Union[Side, str]] = ..., evaluation: _Optional[_Union[Evaluation, _Mapping]] = ...) -> None: ...

class Move(_message.Message):
    __slots__ = ("ply", "player", "side", "index", "value", "player_one_score", "player_two_score", "evaluation")
    PLY_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    PLAYER_ONE_SCORE_FIELD_NUMBER: _ClassVar[int]
    PLAYER_TWO_SCORE_FIELD_NUMBER: _ClassVar[int]
    EVALUATION_FIELD_NUMBER: _ClassVar[int]
    ply: int
    player: Player
    side: Side
    index: int
    value: int
    player_one_score: int
    player_two_score: int
    evaluation: Evaluation
    def __init__(self, ply: _Optional[int] = ..., player: _Optional[_Union[Player, str]] = ..., side: _Optional[_Union[Side, str]] = ..., index: _Optional[int] = ..., value: _Optional[int] = ..., player_one_score: _Optional[int] = ..., player_two_score: _Optional[int] = ..., evaluation: _Optional[_Union[Evaluation, _Mapping]] = ...) -> None: ...

class PredictRequest(_message.Message):
    __slots__ = ("nums", "played", "algorithm")
    NUMS_FIELD_NUMBER: _ClassVar[int]
    PLAYED_FIELD_NUMBER: _ClassVar[int]
    ALGORITHM_FIELD_NUMBER: _ClassVar[int]
    nums: _containers.RepeatedScalarFieldContainer[int]
    played: _containers.RepeatedScalarFieldContainer[Side]
    algorithm: Algorithm
    def __init__(self, nums: _Optional[_Iterable[int]] = ..., played: _Optional[_Iterable[_Union[Side, str]]] = ..., algorithm: _Optional[_Union[Algorithm, str]] = ...) -> None: ...

class PredictResponse(_message.Message):
    __slots__ = ("prediction",)
    PREDICTION_FIELD_NUMBER: _ClassVar[int]
    prediction: Prediction
    def __init__(self, prediction: _Optional[_Union[Prediction, _Mapping]] = ...) -> None: ...

class BatchPredictRequest(_message.Message):
    __slots__ = ("games",)
    GAMES_FIELD_NUMBER: _ClassVar[int]
    games: _containers.RepeatedCompositeFieldContainer[Game]
    def __init__(self, games: _Optional[_Iterable[_Union[Game, _Mapping]]] = ...) -> None: ...

class Game(_message.Message):
    __slots__ = ("nums", "played")
    NUMS_FIELD_NUMBER: _ClassVar[int]
    PLAYED_FIELD_NUMBER: _ClassVar[int]
    nums: _containers.RepeatedScalarFieldContainer[int]
    played: _containers.RepeatedScalarFieldContainer[Side]
    def __init__(self, nums: _Optional[_Iterable[int]] = ..., played: _Optional[_Iterable[_Union[Side, str]]] = ...) -> None: ...

class BatchPredictResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[BatchResult]
    def __init__(self, results: _Optional[_Iterable[_Union[BatchResult, _Mapping]]] = ...) -> None: ...

class BatchResult(_message.Message):
    __slots__ = ("prediction", "failure")
    PREDICTION_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    prediction: Prediction
    failure: Failure
    def __init__(self, prediction: _Optional[_Union[Prediction, _Mapping]] = ..., failure: _Optional[_Union[Failure, _Mapping]] = ...) -> None: ...

class Failure(_message.Message):
    __slots__ = ("code", "reason", "message")
    CODE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    code: int
    reason: str
    message: str
    def __init__(self, code: _Optional[int] = ..., reason: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...

class TraceRequest(_message.Message):
    __slots__ = ("nums", "played", "batch_size", "resume_after_ply", "evaluate")
    NUMS_FIELD_NUMBER: _ClassVar[int]
    PLAYED_FIELD_NUMBER: _ClassVar[int]
    BATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    RESUME_AFTER_PLY_FIELD_NUMBER: _ClassVar[int]
    EVALUATE_FIELD_NUMBER: _ClassVar[int]
    nums: _containers.RepeatedScalarFieldContainer[int]
    played: _containers.RepeatedScalarFieldContainer[Side]
    batch_size: int
    resume_after_ply: int
    evaluate: bool
    def __init__(self, nums: _Optional[_Iterable[int]] = ..., played: _Optional[_Iterable[_Union[Side, str]]] = ..., batch_size: _Optional[int] = ..., resume_after_ply: _Optional[int] = ..., evaluate: bool = ...) -> None: ...

class TraceResponse(_message.Message):
    __slots__ = ("prediction", "moves", "remaining_move_count")
    PREDICTION_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    REMAINING_MOVE_COUNT_FIELD_NUMBER: _ClassVar[int]
    prediction: Prediction
    moves: _containers.RepeatedCompositeFieldContainer[Move]
    remaining_move_count: int
    def __init__(self, prediction: _Optional[_Union[Prediction, _Mapping]] = ..., moves: _Optional[_Iterable[_Union[Move, _Mapping]]] = ..., remaining_move_count: _Optional[int] = ...) -> None: ...

class ReviewRequest(_message.Message):
    __slots__ = ("nums", "played", "batch_size", "resume_after_ply", "summary_only")
    NUMS_FIELD_NUMBER: _ClassVar[int]
    PLAYED_FIELD_NUMBER: _ClassVar[int]
    BATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    RESUME_AFTER_PLY_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_ONLY_FIELD_NUMBER: _ClassVar[int]
    nums: _containers.RepeatedScalarFieldContainer[int]
    played: _containers.RepeatedScalarFieldContainer[Side]
    batch_size: int
    resume_after_ply: int
    summary_only: bool
    def __init__(self, nums: _Optional[_Iterable[int]] = ..., played: _Optional[_Iterable[_Union[Side, str]]] = ..., batch_size: _Optional[int] = ..., resume_after_ply: _Optional[int] = ..., summary_only: bool = ...) -> None: ...

class ReviewResponse(_message.Message):
    __slots__ = ("summary", "moves", "remaining_move_count")
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    REMAINING_MOVE_COUNT_FIELD_NUMBER: _ClassVar[int]
    summary: ReviewSummary
    moves: _containers.RepeatedCompositeFieldContainer[ReviewedMove]
    remaining_move_count: int
    def __init__(self, summary: _Optional[_Union[ReviewSummary, _Mapping]] = ..., moves: _Optional[_Iterable[_Union[ReviewedMove, _Mapping]]] = ..., remaining_move_count: _Optional[int] = ...) -> None: ...

class ReviewedMove(_message.Message):
    __slots__ = ("played_move", "grade", "points_lost", "stakes")
    PLAYED_MOVE_FIELD_NUMBER: _ClassVar[int]
    GRADE_FIELD_NUMBER: _ClassVar[int]
    POINTS_LOST_FIELD_NUMBER: _ClassVar[int]
    STAKES_FIELD_NUMBER: _ClassVar[int]
    played_move: Move
    grade: Grade
    points_lost: int
    stakes: Stakes
    def __init__(self, played_move: _Optional[_Union[Move, _Mapping]] = ..., grade: _Optional[_Union[Grade, str]] = ..., points_lost: _Optional[int] = ..., stakes: _Optional[_Union[Stakes, str]] = ...) -> None: ...

class ReviewSummary(_message.Message):
    __slots__ = ("before", "after", "player_one", "player_two")
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    PLAYER_ONE_FIELD_NUMBER: _ClassVar[int]
    PLAYER_TWO_FIELD_NUMBER: _ClassVar[int]
    before: Prediction
    after: Prediction
    player_one: PlayerSummary
    player_two: PlayerSummary
    def __init__(self, before: _Optional[_Union[Prediction, _Mapping]] = ..., after: _Optional[_Union[Prediction, _Mapping]] = ..., player_one: _Optional[_Union[PlayerSummary, _Mapping]] = ..., player_two: _Optional[_Union[PlayerSummary, _Mapping]] = ...) -> None: ...

class PlayerSummary(_message.Message):
    __slots__ = ("points_lost", "best_count", "mistake_count", "blunder_count", "decision_count")
    POINTS_LOST_FIELD_NUMBER: _ClassVar[int]
    BEST_COUNT_FIELD_NUMBER: _ClassVar[int]
    MISTAKE_COUNT_FIELD_NUMBER: _ClassVar[int]
    BLUNDER_COUNT_FIELD_NUMBER: _ClassVar[int]
    DECISION_COUNT_FIELD_NUMBER: _ClassVar[int]
    points_lost: int
    best_count: int
    mistake_count: int
    blunder_count: int
    decision_count: int
    def __init__(self, points_lost: _Optional[int] = ..., best_count: _Optional[int] = ..., mistake_count: _Optional[int] = ..., blunder_count: _Optional[int] = ..., decision_count: _Optional[int] = ...) -> None: ...

class ExplainRequest(_message.Message):
    __slots__ = ("nums",)
    NUMS_FIELD_NUMBER: _ClassVar[int]
    nums: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, nums: _Optional[_Iterable[int]] = ...) -> None: ...

class ExplainResponse(_message.Message):
    __slots__ = ("prediction", "rows", "blocks", "fusions")
    PREDICTION_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    BLOCKS_FIELD_NUMBER: _ClassVar[int]
    FUSIONS_FIELD_NUMBER: _ClassVar[int]
    prediction: Prediction
    rows: _containers.RepeatedCompositeFieldContainer[TableRow]
    blocks: _containers.RepeatedCompositeFieldContainer[Block]
    fusions: _containers.RepeatedCompositeFieldContainer[Fusion]
    def __init__(self, prediction: _Optional[_Union[Prediction, _Mapping]] = ..., rows: _Optional[_Iterable[_Union[TableRow, _Mapping]]] = ..., blocks: _Optional[_Iterable[_Union[Block, _Mapping]]] = ..., fusions: _Optional[_Iterable[_Union[Fusion, _Mapping]]] = ...) -> None: ...

class Block(_message.Message):
    __slots__ = ("start", "length", "worth")
    START_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    WORTH_FIELD_NUMBER: _ClassVar[int]
    start: int
    length: int
    worth: int
    def __init__(self, start: _Optional[int] = ..., length: _Optional[int] = ..., worth: _Optional[int] = ...) -> None: ...

class Fusion(_message.Message):
    __slots__ = ("left", "peak", "right")
    LEFT_FIELD_NUMBER: _ClassVar[int]
    PEAK_FIELD_NUMBER: _ClassVar[int]
    RIGHT_FIELD_NUMBER: _ClassVar[int]
    left: Block
    peak: Block
    right: Block
    def __init__(self, left: _Optional[_Union[Block, _Mapping]] = ..., peak: _Optional[_Union[Block, _Mapping]] = ..., right: _Optional[_Union[Block, _Mapping]] = ...) -> None: ...

class TableRow(_message.Message):
    __slots__ = ("leads",)
    LEADS_FIELD_NUMBER: _ClassVar[int]
    leads: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, leads: _Optional[_Iterable[int]] = ...) -> None: ...

class SolveRequest(_message.Message):
    __slots__ = ("nums", "raw_nums", "decimal_nums")
    NUMS_FIELD_NUMBER: _ClassVar[int]
    RAW_NUMS_FIELD_NUMBER: _ClassVar[int]
    DECIMAL_NUMS_FIELD_NUMBER: _ClassVar[int]
    nums: _containers.RepeatedScalarFieldContainer[int]
    raw_nums: bytes
    decimal_nums: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, nums: _Optional[_Iterable[int]] = ..., raw_nums: _Optional[bytes] = ..., decimal_nums: _Optional[_Iterable[str]] = ...) -> None: ...

class SolveResponse(_message.Message):
    __slots__ = ("solution", "first_side", "run_lengths", "remaining_move_count")
    SOLUTION_FIELD_NUMBER: _ClassVar[int]
    FIRST_SIDE_FIELD_NUMBER: _ClassVar[int]
    RUN_LENGTHS_FIELD_NUMBER: _ClassVar[int]
    REMAINING_MOVE_COUNT_FIELD_NUMBER: _ClassVar[int]
    solution: Solution
    first_side: Side
    run_lengths: _containers.RepeatedScalarFieldContainer[int]
    remaining_move_count: int
    def __init__(self, solution: _Optional[_Union[Solution, _Mapping]] = ..., first_side: _Optional[_Union[Side, str]] = ..., run_lengths: _Optional[_Iterable[int]] = ..., remaining_move_count: _Optional[int] = ...) -> None: ...

class Solution(_message.Message):
    __slots__ = ("winner", "tied", "margin", "player_one_score", "player_two_score", "number_count")
    WINNER_FIELD_NUMBER: _ClassVar[int]
    TIED_FIELD_NUMBER: _ClassVar[int]
    MARGIN_FIELD_NUMBER: _ClassVar[int]
    PLAYER_ONE_SCORE_FIELD_NUMBER: _ClassVar[int]
    PLAYER_TWO_SCORE_FIELD_NUMBER: _ClassVar[int]
    NUMBER_COUNT_FIELD_NUMBER: _ClassVar[int]
    winner: Player
    tied: bool
    margin: str
    player_one_score: str
    player_two_score: str
    number_count: int
    def __init__(self, winner: _Optional[_Union[Player, str]] = ..., tied: bool = ..., margin: _Optional[str] = ..., player_one_score: _Optional[str] = ..., player_two_score: _Optional[str] = ..., number_count: _Optional[int] = ...) -> None: ...

class ExportRequest(_message.Message):
    __slots__ = ("games", "content", "skip_rows", "first_game")
    GAMES_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    SKIP_ROWS_FIELD_NUMBER: _ClassVar[int]
    FIRST_GAME_FIELD_NUMBER: _ClassVar[int]
    games: _containers.RepeatedCompositeFieldContainer[Game]
    content: Content
    skip_rows: int
    first_game: int
    def __init__(self, games: _Optional[_Iterable[_Union[Game, _Mapping]]] = ..., content: _Optional[_Union[Content, str]] = ..., skip_rows: _Optional[int] = ..., first_game: _Optional[int] = ...) -> None: ...

class ExportResponse(_message.Message):
    __slots__ = ("arrow_stream", "remaining_row_count", "row_count", "first_game")
    ARROW_STREAM_FIELD_NUMBER: _ClassVar[int]
    REMAINING_ROW_COUNT_FIELD_NUMBER: _ClassVar[int]
    ROW_COUNT_FIELD_NUMBER: _ClassVar[int]
    FIRST_GAME_FIELD_NUMBER: _ClassVar[int]
    arrow_stream: bytes
    remaining_row_count: int
    row_count: int
    first_game: int
    def __init__(self, arrow_stream: _Optional[bytes] = ..., remaining_row_count: _Optional[int] = ..., row_count: _Optional[int] = ..., first_game: _Optional[int] = ...) -> None: ...

class ChooseMoveRequest(_message.Message):
    __slots__ = ("nums", "played", "level", "seed")
    NUMS_FIELD_NUMBER: _ClassVar[int]
    PLAYED_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    nums: _containers.RepeatedScalarFieldContainer[int]
    played: _containers.RepeatedScalarFieldContainer[Side]
    level: Level
    seed: int
    def __init__(self, nums: _Optional[_Iterable[int]] = ..., played: _Optional[_Iterable[_Union[Side, str]]] = ..., level: _Optional[_Union[Level, str]] = ..., seed: _Optional[int] = ...) -> None: ...

class ChooseMoveResponse(_message.Message):
    __slots__ = ("chosen_move", "prediction")
    CHOSEN_MOVE_FIELD_NUMBER: _ClassVar[int]
    PREDICTION_FIELD_NUMBER: _ClassVar[int]
    chosen_move: Move
    prediction: Prediction
    def __init__(self, chosen_move: _Optional[_Union[Move, _Mapping]] = ..., prediction: _Optional[_Union[Prediction, _Mapping]] = ...) -> None: ...

class DealRequest(_message.Message):
    __slots__ = ("length", "max_value", "difficulty", "seed")
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    MAX_VALUE_FIELD_NUMBER: _ClassVar[int]
    DIFFICULTY_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    length: int
    max_value: int
    difficulty: Difficulty
    seed: int
    def __init__(self, length: _Optional[int] = ..., max_value: _Optional[int] = ..., difficulty: _Optional[_Union[Difficulty, str]] = ..., seed: _Optional[int] = ...) -> None: ...

class DealResponse(_message.Message):
    __slots__ = ("nums", "prediction")
    NUMS_FIELD_NUMBER: _ClassVar[int]
    PREDICTION_FIELD_NUMBER: _ClassVar[int]
    nums: _containers.RepeatedScalarFieldContainer[int]
    prediction: Prediction
    def __init__(self, nums: _Optional[_Iterable[int]] = ..., prediction: _Optional[_Union[Prediction, _Mapping]] = ...) -> None: ...

class TraceVariantRequest(_message.Message):
    __slots__ = ("nums", "shape", "player_one", "player_two", "batch_size", "resume_after_ply", "outcome_only")
    NUMS_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    PLAYER_ONE_FIELD_NUMBER: _ClassVar[int]
    PLAYER_TWO_FIELD_NUMBER: _ClassVar[int]
    BATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    RESUME_AFTER_PLY_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_ONLY_FIELD_NUMBER: _ClassVar[int]
    nums: _containers.RepeatedScalarFieldContainer[int]
    shape: Shape
    player_one: Strategy
    player_two: Strategy
    batch_size: int
    resume_after_ply: int
    outcome_only: bool
    def __init__(self, nums: _Optional[_Iterable[int]] = ..., shape: _Optional[_Union[Shape, str]] = ..., player_one: _Optional[_Union[Strategy, str]] = ..., player_two: _Optional[_Union[Strategy, str]] = ..., batch_size: _Optional[int] = ..., resume_after_ply: _Optional[int] = ..., outcome_only: bool = ...) -> None: ...

class TraceVariantResponse(_message.Message):
    __slots__ = ("outcome", "moves", "remaining_move_count")
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    REMAINING_MOVE_COUNT_FIELD_NUMBER: _ClassVar[int]
    outcome: Outcome
    moves: _containers.RepeatedCompositeFieldContainer[Move]
    remaining_move_count: int
    def __init__(self, outcome: _Optional[_Union[Outcome, _Mapping]] = ..., moves: _Optional[_Iterable[_Union[Move, _Mapping]]] = ..., remaining_move_count: _Optional[int] = ...) -> None: ...

class Outcome(_message.Message):
    __slots__ = ("winner", "tied", "margin", "player_one_score", "player_two_score")
    WINNER_FIELD_NUMBER: _ClassVar[int]
    TIED_FIELD_NUMBER: _ClassVar[int]
    MARGIN_FIELD_NUMBER: _ClassVar[int]
    PLAYER_ONE_SCORE_FIELD_NUMBER: _ClassVar[int]
    PLAYER_TWO_SCORE_FIELD_NUMBER: _ClassVar[int]
    winner: Player
    tied: bool
    margin: int
    player_one_score: int
    player_two_score: int
    def __init__(self, winner: _Optional[_Union[Player, str]] = ..., tied: bool = ..., margin: _Optional[int] = ..., player_one_score: _Optional[int] = ..., player_two_score: _Optional[int] = ...) -> None: ...

class TraceDecimalRequest(_message.Message):
    __slots__ = ("nums", "played", "batch_size", "resume_after_ply")
    NUMS_FIELD_NUMBER: _ClassVar[int]
    PLAYED_FIELD_NUMBER: _ClassVar[int]
    BATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    RESUME_AFTER_PLY_FIELD_NUMBER: _ClassVar[int]
    nums: _containers.RepeatedScalarFieldContainer[str]
    played: _containers.RepeatedScalarFieldContainer[Side]
    batch_size: int
    resume_after_ply: int
    def __init__(self, nums: _Optional[_Iterable[str]] = ..., played: _Optional[_Iterable[_Union[Side, str]]] = ..., batch_size: _Optional[int] = ..., resume_after_ply: _Optional[int] = ...) -> None: ...

class TraceDecimalResponse(_message.Message):
    __slots__ = ("solution", "moves", "remaining_move_count")
    SOLUTION_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    REMAINING_MOVE_COUNT_FIELD_NUMBER: _ClassVar[int]
    solution: Solution
    moves: _containers.RepeatedCompositeFieldContainer[DecimalMove]
    remaining_move_count: int
    def __init__(self, solution: _Optional[_Union[Solution, _Mapping]] = ..., moves: _Optional[_Iterable[_Union[DecimalMove, _Mapping]]] = ..., remaining_move_count: _Optional[int] = ...) -> None: ...

class DecimalMove(_message.Message):
    __slots__ = ("ply", "player", "side", "index", "value", "player_one_score", "player_two_score")
    PLY_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    PLAYER_ONE_SCORE_FIELD_NUMBER: _ClassVar[int]
    PLAYER_TWO_SCORE_FIELD_NUMBER: _ClassVar[int]
    ply: int
    player: Player
    side: Side
    index: int
    value: str
    player_one_score: str
    player_two_score: str
    def __init__(self, ply: _Optional[int] = ..., player: _Optional[_Union[Player, str]] = ..., side: _Optional[_Union[Side, str]] = ..., index: _Optional[int] = ..., value: _Optional[str] = ..., player_one_score: _Optional[str] = ..., player_two_score: _Optional[str] = ...) -> None: ...

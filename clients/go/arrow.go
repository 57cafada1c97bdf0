package gameanalyzer

import "encoding/binary"

// This file finds the column game in an Arrow IPC stream, so that the package needs no Arrow library.
//
// A stream is a series of messages: a marker, a length, that much FlatBuffers metadata, and a body.
// The column is the first and is never compressed, so its values are each record batch's second buffer.

// Places of fields in Arrow's Message.fbs.
const (
	headerTypeField = 1
	headerField     = 2
	bodyLengthField = 3
	rowCountField   = 0
	buffersField    = 2
)

const recordBatchType = 3

// renumberGames adds offset to the column, and shows visit each new value. It is false if the stream is damaged.
func renumberGames(stream []byte, offset int, visit func(game int)) bool {
	r := ipcReader{stream: stream}
	for at := 0; at < len(stream) && !r.isDamaged; {
		message, body := r.follow(at+8), at+8+r.number(at+4, 4)
		if r.scalar(message, headerTypeField, 1) == recordBatchType {
			batch := r.follow(message + r.field(message, headerField))
			buffers := r.follow(batch + r.field(batch, buffersField))
			// After the count come an offset and a length for each buffer.
			column := body + r.number(buffers+4+16, 4)
			for row := range r.scalar(batch, rowCountField, 4) {
				game := r.number(column+4*row, 4) + offset
				if r.isDamaged {
					return false
				}
				binary.LittleEndian.PutUint32(stream[column+4*row:], uint32(game))
				visit(game)
			}
		}
		at = body + r.scalar(message, bodyLengthField, 4)
	}
	return !r.isDamaged
}

type ipcReader struct {
	stream    []byte
	isDamaged bool
}

// number is little-endian. A response is so small that four bytes hold any of its 64-bit lengths.
func (r *ipcReader) number(at, width int) int {
	if r.isDamaged = r.isDamaged || at < 0 || at+width > len(r.stream); r.isDamaged {
		return 0
	}
	var bytes [4]byte
	copy(bytes[:], r.stream[at:at+width])
	return int(binary.LittleEndian.Uint32(bytes[:]))
}

func (r *ipcReader) follow(at int) int { return at + r.number(at, 4) }

// field tells where a field lies within its table, or 0 if it is left out.
func (r *ipcReader) field(table, place int) int {
	vtable, entry := table-int(int32(r.number(table, 4))), 4+2*place
	if entry >= r.number(vtable, 2) {
		return 0
	}
	return r.number(vtable+entry, 2)
}

func (r *ipcReader) scalar(table, place, width int) int {
	if offset := r.field(table, place); offset > 0 {
		return r.number(table+offset, width)
	}
	return 0
}

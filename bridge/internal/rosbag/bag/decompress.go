package bag

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/espalier-bt/espalier/bridge/internal/rosbag/mcap"
)

// decompressor undoes rosbag2's compression of single messages. No CDR payload
// starts as a zstd frame does, so a bare storage file needs no metadata.
type decompressor struct{ decoder *zstd.Decoder }

func (d *decompressor) decompress(t *Topic, stored []byte) ([]byte, error) {
	size, err := d.frameSize(stored)
	if size > mcap.MaxRecordSize {
		return nil, fmt.Errorf("a message on %s expands past the limit of %d MiB", t.Name, mcap.MaxRecordSize>>20)
	}
	var data []byte
	if err == nil {
		data, err = d.decoder.DecodeAll(stored, make([]byte, 0, size))
	}
	if err != nil {
		return nil, fmt.Errorf("a compressed message on %s is corrupt: %w", t.Name, err)
	}
	return data, nil
}

// frameSize finds a frame's size before any room is made for it.
func (d *decompressor) frameSize(stored []byte) (size uint64, err error) {
	if d.decoder == nil {
		// With no concurrency it starts no goroutine, and needs no Close.
		d.decoder, err = zstd.NewReader(nil,
			zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxWindow(mcap.MaxRecordSize))
		if err != nil {
			return 0, err
		}
	}
	var header zstd.Header
	if err := header.Decode(stored); err != nil || header.HasFCS {
		return header.FrameContentSize, err
	}
	// Given a bytes.Reader, the decoder would expand it all at once. MultiReader hides that type.
	if err := d.decoder.Reset(io.MultiReader(bytes.NewReader(stored))); err != nil {
		return 0, err
	}
	copied, err := io.CopyN(io.Discard, d.decoder, mcap.MaxRecordSize+1)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return uint64(copied), errors.Join(err, d.decoder.Reset(nil))
}

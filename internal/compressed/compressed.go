// Package compressed undoes the compression that a file's first bytes announce.
package compressed

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// ErrCutShort is the error after the last byte of a truncated file.
var ErrCutShort = errors.New("the compressed file is cut short here; copy or download it again")

// A Reader yields a file's content. It holds nothing that needs closing.
type Reader struct {
	content io.Reader
	// Compressed is false if the content is the file's own bytes.
	Compressed bool
}

// NewReader reads gzip, zstd, xz or bzip2, and anything else as it is.
func NewReader(r *bufio.Reader) (*Reader, error) {
	d := &Reader{Compressed: true}
	var err error
	switch magic, _ := r.Peek(6); {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		d.content, err = gzip.NewReader(r)
	case bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")):
		d.content, err = zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) // so it starts no goroutine
	case bytes.HasPrefix(magic, []byte("\xfd7zXZ\x00")):
		d.content, err = xz.NewReader(r)
	case bytes.HasPrefix(magic, []byte("BZh")):
		d.content = bzip2.NewReader(r)
	case bytes.HasPrefix(magic, []byte("PK\x03\x04")):
		return nil, errors.New("this is a zip archive or an Excel workbook; unpack it, or save the sheet as CSV")
	default:
		d.content, d.Compressed = r, false
	}
	return d, d.explain(err)
}

func (d *Reader) Read(p []byte) (int, error) {
	n, err := d.content.Read(p)
	if err == nil || err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
		return n, err
	}
	return n, d.explain(err)
}

func (d *Reader) explain(err error) error {
	switch {
	case err == nil || !d.Compressed:
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return ErrCutShort
	}
	return fmt.Errorf("the compressed file is damaged (%w); copy or download it again", err)
}

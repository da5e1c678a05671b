package google

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trace/trace/internal/compressed"
)

// maxLine is far above the longest rows, which are 2019's with many constraints.
const maxLine = 1 << 20

// An input is an open file. It counts and hashes the bytes read from it.
type input struct {
	file     *os.File
	position int64
	hash     *xxh3.Hasher
}

func openInput(path string) (*input, error) {
	file, err := os.Open(path)
	return &input{file: file, hash: xxh3.New()}, err
}

func (in *input) close() { in.file.Close() }

func (in *input) Read(p []byte) (int, error) {
	n, err := in.file.Read(p)
	in.position += int64(n)
	_, _ = in.hash.Write(p[:n]) // never fails
	return n, err
}

func (in *input) text() (io.Reader, error) {
	raw := bufio.NewReaderSize(in, 64<<10)
	// A failed download leaves an empty file, and runs across it would get false lengths.
	if _, err := raw.Peek(1); err != nil {
		return nil, errors.New("the file is empty; download it again")
	}
	content, err := compressed.NewReader(raw)
	return transform.NewReader(content, unicode.BOMOverride(transform.Nop)), err
}

// lines gives visit each line that holds a row, and its number.
func (in *input) lines(visit func(line []byte, number int) error) error {
	text, err := in.text()
	if err != nil {
		return in.damaged(1, err)
	}
	buffered, first := bufio.NewReaderSize(text, maxLine), true
	for number := 1; err == nil; number++ {
		var line []byte
		line, err = buffered.ReadSlice('\n')
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			return fmt.Errorf("%s:%d: the line is longer than %d bytes, which no row of a Google trace is", in.file.Name(), number, maxLine)
		case err != nil && !errors.Is(err, io.EOF):
			return in.damaged(number, err)
		}
		line = rowIn(line, first)
		if len(line) > 0 {
			first = false
			if err := visit(line, number); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *input) damaged(line int, err error) error {
	return fmt.Errorf("%s:%d: %w", in.file.Name(), line, err)
}

// rowIn returns the row in line, or nothing if it is empty or, before the first row, a header.
func rowIn(line []byte, first bool) []byte {
	for len(line) > 0 && (line[len(line)-1] == '\n' || line[len(line)-1] == '\r') {
		line = line[:len(line)-1]
	}
	if len(line) == 0 || (line[0] < '0' || line[0] > '9') && len(bytes.Trim(line, " ,;\t")) == 0 || first && line[0] != '{' && isHeader(line) {
		return nil
	}
	return line
}

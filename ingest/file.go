package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trace/trace/ingest/internal/google"
	"github.com/trace/trace/internal/compressed"
)

// headSize is how much of a file is looked at to recognise it.
const headSize = 64 << 10

// A file is one input: a file on disk, or a pipe.
type file struct {
	name       string
	size       int64 // 0 for a pipe
	compressed bool
	isFolder   bool   // of a format that finds its own files
	head       string // its first bytes, decompressed, in UTF-8 and without a byte-order mark

	mu     sync.Mutex
	isPipe bool
	pipe   io.Reader // nil once it has been read
	held   []byte    // all of a pipe, for a format that reads it twice or out of order
}

// filesOf looks into each path, and into each file of those that are folders.
func filesOf(paths []string, o *Options) ([]*file, error) {
	var files []*file
	for i, path := range paths {
		if slices.Contains(paths[:i], path) {
			return nil, optionErrorf("%s is given twice", path)
		}
		found, err := filesAt(path, o)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, fmt.Errorf("cannot read %s: %w", pathErr.Path, pathErr.Err)
		} else if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	for _, f := range files {
		if err := f.readHead(); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func filesAt(path string, o *Options) ([]*file, error) {
	if path == "-" {
		return []*file{{name: "stdin", isPipe: true, pipe: o.Stdin}}, nil
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		return []*file{{name: path, size: info.Size()}}, nil
	case !info.IsDir():
		pipe, err := os.Open(path)
		return []*file{{name: path, isPipe: true, pipe: pipe}}, err
	case strings.HasPrefix(o.From, "google") || o.From == "" && !o.maps() && google.RecognizePath(path) != "":
		return []*file{{name: path, isFolder: true}}, nil
	}
	entries, err := os.ReadDir(path)
	var files []*file
	for _, entry := range entries {
		name := filepath.Join(path, entry.Name())
		// Spark and its kin keep their bookkeeping in files that start with these marks.
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && !strings.ContainsAny(entry.Name()[:1], "._") {
			files = append(files, &file{name: name, size: info.Size()})
		}
	}
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("the folder %s has no files to read; name the folder that holds them", path)
	}
	return files, err
}

func (f *file) readHead() error {
	if f.isFolder {
		return nil
	}
	var seen bytes.Buffer
	pipe := f.pipe
	if f.isPipe {
		f.pipe = io.TeeReader(pipe, &seen)
	}
	r, err := f.open(new(progress))
	if err != nil {
		return err
	}
	defer r.Close()
	f.compressed = r.Compressed
	head, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), headSize))
	f.head = string(head)
	if f.isPipe {
		f.pipe = io.MultiReader(&seen, pipe)
	}
	if err != nil && len(head) == 0 { // otherwise the reader will meet it, and know the line
		return fmt.Errorf("%s:1: %w", f.name, err)
	}
	return nil
}

func (f *file) isEmpty() bool {
	return !f.isFolder && len(f.head) < headSize && strings.TrimSpace(f.head) == ""
}

// headLines returns the number of lines in the head.
func (f *file) headLines() int { return strings.Count(strings.TrimRight(f.head, "\n"), "\n") + 1 }

// A content is an open file's bytes, decompressed.
type content struct {
	*compressed.Reader
	io.Closer
}

func (f *file) open(progress *progress) (*content, error) {
	raw, err := f.openRaw()
	if err != nil {
		return nil, err
	}
	r, err := compressed.NewReader(bufio.NewReaderSize(counted{raw, progress}, 1<<16))
	if err != nil {
		raw.Close()
		return nil, fmt.Errorf("%s:1: %w", f.name, err)
	}
	return &content{r, raw}, nil
}

func (f *file) openRaw() (io.ReadCloser, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch pipe := f.pipe; {
	case !f.isPipe:
		return os.Open(f.name)
	case f.held != nil:
		return io.NopCloser(bytes.NewReader(f.held)), nil
	case pipe == nil:
		return nil, fmt.Errorf("%s is a pipe, and this command reads its trace twice; save it to a file first", f.name)
	default:
		f.pipe = nil
		return io.NopCloser(pipe), nil
	}
}

// hold makes a pipe readable more than once.
func (f *file) hold() (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pipe != nil {
		f.held, err = io.ReadAll(f.pipe)
		f.pipe = nil
	}
	return err
}

// A randomAccess is a whole file, for the formats whose index comes last.
type randomAccess interface {
	io.ReaderAt
	io.ReadSeekCloser
}

type inMemory struct{ *bytes.Reader }

func (inMemory) Close() error { return nil }

func (f *file) openRandom() (data randomAccess, size int64, err error) {
	if !f.isPipe && !f.compressed {
		data, err = os.Open(f.name)
		return data, f.size, err
	}
	if err := f.hold(); err != nil {
		return nil, 0, err
	}
	r, err := f.open(new(progress))
	if err != nil {
		return nil, 0, err
	}
	defer r.Close()
	all, err := io.ReadAll(r)
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", f.name, err)
	}
	return inMemory{bytes.NewReader(all)}, int64(len(all)), nil
}

type counted struct {
	io.Reader
	progress *progress
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.progress.add(n)
	return n, err
}

// nameOf returns what to call the trace at path: its name without its extensions.
func nameOf(path string) string {
	if path == "-" {
		return "stdin"
	}
	name := filepath.Base(path)
	if abs, err := filepath.Abs(path); err == nil {
		name = filepath.Base(abs) // "." has a name too
	}
	extensions := strings.Fields(".gz .zst .xz .bz2 .swf .gwf .txt .log .csv .tsv .json .jsonl .ndjson .parquet .arrow .feather .sacct .xml .dax .out .dat")
	for ext := filepath.Ext(name); ext != name && slices.Contains(extensions, strings.ToLower(ext)); ext = filepath.Ext(name) {
		name = strings.TrimSuffix(name, ext)
	}
	return name
}

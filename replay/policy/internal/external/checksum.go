package external

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/internal/lazy"
)

// Checksum returns a checksum of all the files that are known to decide what a program does: itself,
// the Python modules that it imports from its folder, the files that its arguments name, and Files.
// It stays the same when their folder moves.
func (c *Config) Checksum() ([]byte, error) {
	folder, name := filepath.Split(c.Path)
	files := &fileSet{folder: folder, sums: map[string][]byte{}}
	if info, err := os.Stat(c.Path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is a folder or a device, not a program", c.Path)
	}
	if err := files.add(name); err != nil {
		return nil, err
	}
	for _, argument := range c.Args {
		if err := files.add(argument[strings.LastIndex(argument, "=")+1:]); err != nil {
			return nil, err
		}
	}
	for _, pattern := range c.Files {
		if err := files.addMatches(pattern); err != nil {
			return nil, fmt.Errorf("program-files: %w", err)
		}
	}
	all := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files.sums)) {
		fmt.Fprintf(all, "%q %x\n", name, files.sums[name])
	}
	return all.Sum(nil), nil
}

// A fileSet holds the checksums of files, by their names as seen from a folder.
type fileSet struct {
	folder string
	sums   map[string][]byte
}

func (s *fileSet) pathOf(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.folder, name)
}

// add takes in a file, if there is one of that name.
func (s *fileSet) add(name string) error {
	name = filepath.Clean(name)
	info, err := os.Stat(s.pathOf(name))
	if err != nil || !info.Mode().IsRegular() || s.sums[name] != nil {
		return nil //nolint:nilerr // most arguments and imports name no file here
	}
	f, err := os.Open(s.pathOf(name))
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // only read from
	sum := sha256.New()
	var source strings.Builder
	readers := io.Writer(sum)
	if filepath.Ext(name) == ".py" {
		readers = io.MultiWriter(sum, &source)
	}
	if _, err := io.Copy(readers, f); err != nil {
		return err
	}
	s.sums[name] = sum.Sum(nil)
	return s.addImports(source.String())
}

// addMatches takes in the files that a pattern matches, and all that is in the folders that it matches.
func (s *fileSet) addMatches(pattern string) error {
	matches, err := filepath.Glob(s.pathOf(pattern))
	if err != nil || len(matches) == 0 {
		return fmt.Errorf("no file matches %s", s.pathOf(pattern))
	}
	for _, match := range matches {
		if !filepath.IsAbs(pattern) {
			match, _ = filepath.Rel(filepath.Clean(s.folder), match) // pathOf has joined the two
		}
		if err := s.addTree(match, ""); err != nil {
			return err
		}
	}
	return nil
}

// addTree takes in a file, or those in a folder whose names end in suffix. It passes over what tools
// write as they run: hidden files and Python's caches.
func (s *fileSet) addTree(root, suffix string) error {
	if info, err := os.Stat(s.pathOf(root)); err != nil || !info.IsDir() {
		return s.add(root)
	}
	return fs.WalkDir(os.DirFS(s.pathOf(root)), ".", func(name string, entry fs.DirEntry, err error) error {
		passed := name != "." && strings.HasPrefix(path.Base(name), ".") || path.Base(name) == "__pycache__"
		switch {
		case err != nil:
			return err
		case passed && entry.IsDir():
			return fs.SkipDir
		case passed || !strings.HasSuffix(name, suffix):
			return nil
		}
		return s.add(filepath.Join(root, name))
	})
}

var importStatement = lazy.Regexp(`(?m)(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))`)

// addImports takes in the modules and packages beside the program that Python source imports.
func (s *fileSet) addImports(source string) error {
	for _, statement := range importStatement().FindAllStringSubmatch(strings.TrimPrefix(source, "\uFEFF"), -1) {
		for clause := range strings.SplitSeq(statement[1]+statement[2], ",") {
			words := strings.Fields(strings.ReplaceAll(clause, ".", " "))
			if len(words) == 0 {
				continue
			}
			if err := s.add(words[0] + ".py"); err != nil {
				return err
			}
			if err := s.addTree(words[0], ".py"); err != nil {
				return err
			}
		}
	}
	return nil
}

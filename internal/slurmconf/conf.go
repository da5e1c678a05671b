// Package slurmconf reads Slurm's own files: the lines of a slurm.conf, and the associations and
// QOS that sshare and sacctmgr print. What a setting means is for the caller to say.
package slurmconf

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/trace/trace/internal/lazy"
)

const (
	maxIncludes = 1000 // ends a file that includes itself
	maxLine     = 1 << 16
)

var (
	// scontrol puts spaces around the "=", and may leave the value out.
	settingPattern = lazy.Regexp(`^([\w\[\]]+)\s*=\s*(.*)$`)
	optionPattern  = lazy.Regexp(`(\w+)\s*=\s*("[^"]*"|\S*)`)
	nextSetting    = lazy.Regexp(`(?i)\s(priority|scheduler)[a-z]+\s*=`)
	comment        = lazy.Regexp(`(^|[^\\])#.*`)
)

// A Line is one setting, without its comment and with its continuation lines joined.
type Line struct {
	Text  string
	Name  string // as it is written; empty if the line is no setting, as scontrol's headings are not
	Value string // all after the "=", unquoted; empty where scontrol prints (null)
}

// An Option is one Name=value of a line that has several, such as a partition's or a node's.
type Option struct{ Name, Value string }

// Options returns every Name=value of the line, from the first.
func (l Line) Options() []Option {
	var options []Option
	for _, match := range optionPattern().FindAllStringSubmatch(l.Text, -1) {
		options = append(options, Option{match[1], strings.Trim(match[2], `"`)})
	}
	return options
}

// Read calls visit with each line of a slurm.conf, or of the output of scontrol show config, that is
// not empty. It follows Include lines with readFile, and returns a warning for each that it cannot.
// An error from visit ends the reading, and is returned with the file and line before it.
func Read(path, text string, readFile func(path string) (string, error), visit func(Line) error) (warnings []string, err error) {
	r := reader{readFile: readFile, visit: visit}
	err = r.file(path, text)
	return r.warnings, err
}

type reader struct {
	readFile func(path string) (string, error)
	visit    func(Line) error
	includes int
	warnings []string
}

func (r *reader) file(path, text string) error {
	var joined strings.Builder
	for i, line := range strings.Split(text+"\n", "\n") {
		line, continues := strings.CutSuffix(strings.TrimSpace(comment().ReplaceAllString(line, "$1")), `\`)
		joined.WriteString(line)
		if continues {
			continue
		}
		if joined.Len() > maxLine {
			return fmt.Errorf("%s:%d: a line may have at most %d characters", path, i+1, maxLine)
		}
		if err := r.line(path, strings.TrimSpace(joined.String())); err != nil {
			return fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		joined.Reset()
	}
	return nil
}

func (r *reader) line(path, text string) error {
	words, setting := strings.Fields(text), settingPattern().FindStringSubmatch(text)
	switch {
	case text == "":
		return nil
	case len(words) == 2 && strings.EqualFold(words[0], "include"):
		return r.include(path, words[1])
	case setting == nil:
		return r.visit(Line{Text: text})
	}
	// A line may hold several settings. A partition's PriorityTier is not one, but an option.
	name, value, rest := setting[1], setting[2], ""
	if at := nextSetting().FindStringIndex(value); at != nil && !strings.EqualFold(name, "PartitionName") {
		value, rest = value[:at[0]], value[at[0]:]
	}
	value = strings.Trim(value, `" `)
	if value == "(null)" {
		value = ""
	}
	if err := r.visit(Line{Text: strings.TrimSuffix(text, rest), Name: name, Value: value}); err != nil {
		return err
	}
	return r.line(path, strings.TrimSpace(rest))
}

func (r *reader) include(from, path string) error {
	r.includes++
	if r.includes > maxIncludes {
		return fmt.Errorf("more than %d files are included", maxIncludes)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(from), path)
	}
	text, err := r.readFile(path)
	if err != nil { // a copy of slurm.conf often comes without the list of nodes
		r.warnings = append(r.warnings, fmt.Sprintf("%s: ignored an Include: %v", from, err))
		return nil
	}
	err = r.file(path, text)
	if r.includes > maxIncludes {
		return fmt.Errorf("more than %d files are included; does %s include itself?", maxIncludes, path)
	}
	return err
}

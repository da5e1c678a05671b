package formula

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/trace/trace/internal/duration"
	"github.com/trace/trace/internal/lazy"
)

// maxLength is the longest formula, in bytes. It holds a list of some thousands of ids.
const maxLength = 1 << 15

// A syntax is a parsed formula. Positions count runes, as expr's do.
type syntax struct {
	source    string
	root      ast.Node
	durations map[int]float64 // seconds, by the position of the 0 that the parser saw instead
}

func parse(source string) (*syntax, error) {
	if len(source) > maxLength {
		return nil, fmt.Errorf("the formula has %d characters; the limit is %d", len(source), maxLength)
	}
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("the formula is empty")
	}
	s := &syntax{source: source, durations: map[int]float64{}}
	masked, err := s.mask()
	if err != nil {
		return nil, err
	}
	tree, err := parser.Parse(masked)
	if located, ok := errors.AsType[*file.Error](err); ok {
		return nil, s.explain(located)
	} else if err != nil {
		return nil, err
	}
	s.root = tree.Node
	return s, nil
}

const quotedPattern, namePattern = `"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|` + "`[^`]*`", `[\pL_$][\pL\pN_$]*`

var tokens = lazy.Regexp(quotedPattern + "|" + namePattern + `|\.\.|(//)|((?:\d*\.?\d+[a-z]+)+\b)|\d\w*`)

// mask returns the source with each duration, which expr does not know, replaced by a 0 of the
// same width. It refuses //, which expr would take for a comment and a Python user for a division.
func (s *syntax) mask() (string, error) {
	masked := []byte(s.source)
	for _, match := range tokens().FindAllStringSubmatchIndex(s.source, -1) {
		from, to := match[0], match[1]
		if match[2] >= 0 {
			return "", s.errorAt(utf8.RuneCountInString(s.source[:from]), "there is no operator //; write floor(a / b)")
		}
		if match[4] < 0 {
			continue
		}
		if seconds, err := duration.Parse(s.source[from:to]); err == nil {
			s.durations[utf8.RuneCountInString(s.source[:from])] = seconds
			copy(masked[from:to], "0"+strings.Repeat(" ", to-from-1))
		}
	}
	return string(masked), nil
}

// explain rewords the parser's complaints about the usual slips.
func (s *syntax) explain(err *file.Error) error {
	message, at := err.Message, err.From
	switch {
	case strings.HasSuffix(message, "EOF"):
		message, at = "the formula ends too soon", utf8.RuneCountInString(s.source)
	case strings.HasSuffix(message, `Operator("=")`):
		message = "write == to compare"
	case strings.HasSuffix(message, `Operator("&")`), strings.HasSuffix(message, `Identifier("AND")`):
		message = `write && or "and"`
	case strings.HasSuffix(message, `Identifier("OR")`):
		message = `write || or "or"`
	case strings.HasPrefix(message, "bad number syntax"):
		message = "this is neither a number nor a duration such as 90s, 15m, 12h or 7d"
	}
	return s.errorAt(at, message)
}

// errorAt returns an error that shows the formula around a position, with a caret under it.
func (s *syntax) errorAt(position int, message string) error {
	const reach = 60
	line := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s.source))
	position = min(max(position, 0), len(line))
	from, to := max(0, position-reach), min(len(line), position+reach)
	return fmt.Errorf("%s\n    %s\n    %*s", message, string(line[from:to]), position-from+1, "^")
}

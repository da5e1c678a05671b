// Package lazy makes a value when it is first needed. Made as the program starts, all its regular
// expressions would take a sixth of a short replay.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles an expression once, as [regexp.MustCompile] does.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

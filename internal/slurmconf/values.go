package slurmconf

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/lazy"
)

// Number reads a setting of 32 bits, such as a weight. As in Slurm, a final k multiplies by 1024, a
// leading 0x or 0 means hexadecimal or octal, and INFINITE and UNLIMITED are the largest value.
func Number(text string) (uint64, error) {
	text = strings.ToLower(text)
	if text == "infinite" || text == "unlimited" {
		return math.MaxUint32, nil
	}
	digits, kilo := strings.CutSuffix(strings.TrimPrefix(text, "+"), "k")
	n, err := strconv.ParseUint(digits, 0, 32)
	if kilo {
		n *= 1024
	}
	if err != nil || n > math.MaxUint32 {
		return 0, fmt.Errorf("it must be a whole number from 0 to %d", uint32(math.MaxUint32))
	}
	return n, nil
}

// Switch reads YES or NO, or one of the other words that Slurm takes for them.
func Switch(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "yes", "true", "up", "1":
		return true, nil
	case "no", "false", "down", "0":
		return false, nil
	}
	return false, errors.New("it must be YES or NO")
}

var timePattern = lazy.Regexp(`^(?:(\d+)-)?(\d+)(?::(\d+))?(?::(\d+))?$`)

// Seconds reads minutes[:seconds], hours:minutes:seconds or days-hours[:minutes[:seconds]].
// INFINITE and UNLIMITED are +Inf.
func Seconds(text string) (float64, error) {
	if slices.Contains([]string{"infinite", "unlimited", "-1"}, strings.ToLower(text)) {
		return math.Inf(1), nil
	}
	fields := timePattern().FindStringSubmatch(text)
	if fields == nil {
		return 0, errors.New("it must be a time such as 30 (minutes), 12:00:00 or 7-0 (days-hours)")
	}
	units := [...]float64{86400, 3600, 60, 1}
	if fields[1] == "" && fields[4] == "" {
		units[1], units[2] = 60, 1
	}
	seconds := 0.0
	for i, field := range fields[1:] {
		n, _ := strconv.ParseFloat(field, 64) // 0 for a field that is absent
		seconds += n * units[i]
	}
	return seconds, nil
}

// List splits a value such as that of PriorityFlags at commas and spaces.
func List(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' })
}

var sizePattern = lazy.Regexp(`(?i)^(\d+\.?\d*) *([kmgtp]?)i?b?$`)

// Mebibytes reads an amount of memory, such as 16000 or 16G. UNLIMITED is 0.
func Mebibytes(text string) (int64, error) {
	if slices.Contains([]string{"unlimited", "infinite", "none"}, strings.ToLower(text)) {
		return 0, nil
	}
	if fields := sizePattern().FindStringSubmatch(text); fields != nil {
		size, _ := strconv.ParseFloat(fields[1], 64)
		if fields[2] != "" {
			size *= math.Pow(1024, float64(strings.Index("kmgtp", strings.ToLower(fields[2]))-1))
		}
		if size < 1<<53 {
			return int64(math.Ceil(size)), nil
		}
	}
	return 0, fmt.Errorf("%q is not an amount of memory in MiB, or with a unit as in 16G", text)
}

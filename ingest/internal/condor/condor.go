// Package condor reads the job ads of HTCondor: its history file, and what condor_history and
// condor_q print with -long, -json or -jsonl.
package condor

import (
	"strings"

	"github.com/trace/trace/ingest/internal/accounting"
	"github.com/trace/trace/internal/lazy"
)

var (
	attribute = lazy.Regexp(`^\s*\w+ = `)
	queueDate = lazy.Regexp(`(?im)^\s*QDate = \d`)
)

// Recognizes reports whether a file holds job ads.
func Recognizes(head string) bool {
	return accounting.IsJSON(head, "ClusterId", "QDate") || accounting.HasLine(head, attribute().MatchString) && queueDate().MatchString(head)
}

// Read adds the jobs of a log's files.
func Read(log *accounting.Log) error {
	return log.EachFile(func(f accounting.File) error {
		if !accounting.IsJSON(f.Head) {
			return readText(log, f)
		}
		return accounting.EachObject(log, f, func(object *map[string]accounting.Scalar) error {
			a := newAd()
			for name, text := range *object {
				a.attributes[strings.ToLower(name)] = string(text)
			}
			return a.addTo(log)
		})
	})
}

// readText reads lines of the form Name = value. In the history file a line of stars ends each ad,
// and in the output of -long an empty line does.
func readText(log *accounting.Log, f accounting.File) error {
	const banner = "***"
	hasBanners := strings.Contains(f.Head, "\n"+banner)
	a, first, last := newAd(), 0, 0 // the ad's lines
	finish := func() error {
		if len(a.attributes) == 0 {
			return nil
		}
		defer func() { a = newAd() }()
		return log.At(f.Name, first, a.addTo(log))
	}
	err := log.EachLine(f, func(line string, number int) error {
		isBanner := strings.HasPrefix(line, banner)
		if isBanner || !hasBanners && number > last+1 {
			if err := finish(); err != nil {
				return err
			}
		}
		last = number
		if isBanner || strings.HasPrefix(line, "-- ") { // condor_q names each schedd
			return nil
		}
		name, text, isPair := strings.Cut(line, "=")
		if !isPair {
			return accounting.Badf("%.40q is not an attribute of the form Name = value", line)
		}
		if len(a.attributes) == 0 {
			first = number
		}
		a.attributes[strings.ToLower(strings.TrimSpace(name))] = unquote(strings.TrimSpace(text))
		return nil
	})
	if err != nil {
		return err
	}
	if hasBanners && len(a.attributes) > 0 {
		return log.At(f.Name, first, accounting.Badf("the ad that starts here is cut short: no line of stars ends it"))
	}
	return finish()
}

func unquote(text string) string {
	if len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"' {
		return strings.ReplaceAll(text[1:len(text)-1], `\"`, `"`)
	}
	if text == "undefined" {
		return ""
	}
	return text
}

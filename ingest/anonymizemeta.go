package ingest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/workload"
)

// omitted stands where a name may have been.
const omitted = "..."

// findNamesForHeader reads the jobs for their names if the trace is to be anonymized and has a
// header, which a writer needs before the jobs.
func (p *pass) findNamesForHeader() error {
	if !p.Anonymize || len(p.meta.Header) == 0 {
		return nil
	}
	p.names = map[string]bool{}
	scout := p.trace.newPass(new(progress))
	scout.emit = func(job *workload.Job) error {
		for _, name := range namesIn(job) {
			if len(*name) > 1 && !isDigits(*name) && !p.names[*name] {
				p.names[strings.Clone(*name)] = true
			}
		}
		return nil
	}
	return scout.run()
}

// withoutNames returns the metadata without the names of the jobs, of jobs that a step has left
// out, and of files.
func (p *pass) withoutNames(meta workload.Meta) workload.Meta {
	names := p.headerNames(meta.Header)
	meta.Header, meta.Steps = slices.Clone(meta.Header), slices.Clone(meta.Steps)
	for i, line := range meta.Header {
		meta.Header[i] = withoutWords(stepWithoutNames(line), names)
	}
	for i, step := range meta.Steps {
		meta.Steps[i] = stepWithoutNames(step)
	}
	meta.Steps = append(meta.Steps, "anonymized")
	meta.Warnings = p.warningsWithoutNames(meta.Warnings)
	return meta
}

// headerNames returns those of the jobs' names that may be in the header, the longest first.
func (p *pass) headerNames(header []string) []string {
	text := strings.ToLower(strings.Join(header, "\n"))
	var names []string
	for name := range p.names {
		if strings.Contains(text, strings.ToLower(name)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	slices.SortStableFunc(names, func(a, b string) int { return len(b) - len(a) })
	return names
}

// withoutWords takes out each of the words, in any letter case, where it is not a part of a longer one.
func withoutWords(text string, words []string) string {
	for _, word := range words {
		pattern := regexp.MustCompile(`(?i)(^|[^\pL\pN])` + regexp.QuoteMeta(strings.ToValidUTF8(word, "")) + `($|[^\pL\pN])`)
		for range 2 { // two neighbours share the character between them
			text = pattern.ReplaceAllString(text, "${1}"+omitted+"${2}")
		}
	}
	return text
}

// These match the steps that can hold a name, also as SWF and Batsim's format keep them in a header.
const stepStart = `^((?:; Conversion: )?)`

var (
	conditionStep = lazy.Regexp(stepStart + "where .*([\"'`]|\\b(user|group|account|name|reservation|source_id|status_code)\\b).*")
	generateStep  = lazy.Regexp(stepStart + `(generate .*?trace:).*`)
	replayStep    = lazy.Regexp(stepStart + `.* as replayed under ([\w+-]*).*`)
)

func stepWithoutNames(step string) string {
	oneLine := strings.ReplaceAll(step, "\n", " ")
	oneLine = conditionStep().ReplaceAllString(oneLine, "${1}where "+omitted)
	oneLine = generateStep().ReplaceAllString(oneLine, "${1}${2}"+omitted)
	return replayStep().ReplaceAllString(oneLine, "${1}"+omitted+" as replayed under ${2}")
}

// quoted matches what %q has written.
var quoted = lazy.Regexp(`"(\\.|[^"\\])*"`)

// warningsWithoutNames keeps what this pass warns of, without its quotations and files. Of the
// warnings that a job table has stored it keeps only the count, since their files are not known.
func (p *pass) warningsWithoutNames(warnings []string) []string {
	stored := slices.Clone(p.meta.Warnings)
	for _, site := range p.trace.sites {
		if site.table != nil {
			stored = append(stored, site.Meta().Warnings...)
		}
	}
	var kept []string
	if len(stored) > 0 {
		kept = append(kept, fmt.Sprintf("reading the original log gave warnings (%d of them), which are left out because they may hold names", len(stored)))
	}
	for _, warning := range warnings {
		if slices.Contains(stored, warning) {
			continue
		}
		warning, _, _ = strings.Cut(warning, "; the first: ")
		warning = quoted().ReplaceAllString(warning, omitted)
		for _, f := range p.trace.files {
			warning = strings.ReplaceAll(warning, f.name, "the log")
		}
		kept = append(kept, strings.TrimPrefix(warning, p.trace.meta.Name+": "))
	}
	return distinct(kept)
}

package swf

import (
	"bufio"
	"cmp"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/rows"
	"github.com/trace/trace/workload"
)

// Write writes source as a log. A trace that came from one keeps its header and all 18 fields.
// From any other, names become numbers, sizes round up to whole processors, and what the format
// has no field for is left out.
func Write(w io.Writer, source workload.Source) error {
	out := &writer{Writer: bufio.NewWriterSize(w, 1<<16)}
	for batch, err := range workload.Scan(source, written...) {
		if err != nil {
			return err
		}
		if !out.started {
			out.start(source.Meta(), batch)
		}
		for job := range rows.Of(batch, written) {
			if err := out.job(job); err != nil {
				return err
			}
		}
	}
	if !out.started {
		out.start(source.Meta(), new(workload.Batch))
	}
	return out.Flush()
}

// written are the columns that the format's fields are made from.
var written = []workload.Column{
	workload.JobID, workload.SourceID, workload.Submit, workload.Wait, workload.RunTime, workload.Procs, workload.Components,
	workload.CPUTime, workload.MemoryPerProc, workload.Memory, workload.RequestedProcs, workload.RequestedTime,
	workload.RequestedMemoryPerProc, workload.RequestedMemory, workload.Status, workload.StatusCode, workload.User, workload.Group,
	workload.Name, workload.Queue, workload.Partition, workload.Site, workload.DependsOn, workload.ThinkTime,
}

type writer struct {
	*bufio.Writer
	started   bool
	verbatim  bool // the jobs are as they were read from a log in this format
	mebibytes bool
	labels    [5]numbering
	line      []byte
}

func (w *writer) start(meta workload.Meta, first *workload.Batch) {
	w.started, w.verbatim, w.mebibytes = true, meta.Format == "swf" && len(meta.Steps) == 0, meta.MemoryUnit == ""
	for _, line := range headerFor(meta) {
		_, _ = w.WriteString(line + "\n") // the error stays for Flush
	}
	for i, c := range []workload.Column{workload.User, workload.Group, workload.Name, workload.Queue, workload.Partition} {
		if c == workload.Partition && !first.Has(c) {
			c = workload.Site
		}
		w.labels[i] = numberingFor(first.Texts(c).Dictionary(), w.verbatim)
	}
}

func (w *writer) job(job *workload.Job) error {
	w.line = strconv.AppendInt(w.line[:0], job.ID, 10)
	if w.verbatim && isWord(job.SourceID) && !isComment(job.SourceID[0]) {
		w.line = append(w.line[:0], job.SourceID...)
	}
	procs, requested := w.size(job.Procs, job.Components), w.size(job.RequestedProcs, nil)
	w.numbers(job.Submit, job.Wait, job.RunTime, procs, job.CPUTime, w.perProc(job.MemoryPerProc, job.Memory, procs),
		requested, job.RequestedTime, w.perProc(job.RequestedMemoryPerProc, job.RequestedMemory, cmp.Or(requested, procs)))
	w.word(w.status(job))
	for i, text := range [...]string{job.User, job.Group, job.Name, job.Queue, cmp.Or(job.Partition, job.Site)} {
		w.word(w.labels[i].of(text))
	}
	w.word(w.predecessors(job.DependsOn))
	w.numbers(job.ThinkTime)
	w.line = append(w.line, '\n')
	_, err := w.Write(w.line)
	return err
}

type number = workload.Optional[float64]

func (w *writer) numbers(values ...number) {
	for _, v := range values {
		switch {
		case !v.Known:
			w.line = append(w.line, " -1"...)
		case v.Value == float64(int64(v.Value)):
			w.line = strconv.AppendInt(append(w.line, ' '), int64(v.Value), 10)
		default:
			w.line = strconv.AppendFloat(append(w.line, ' '), v.Value, 'f', -1, 64)
		}
	}
}

func (w *writer) word(text string) { w.line = append(append(w.line, ' '), cmp.Or(text, "-1")...) }

func (w *writer) size(procs number, components []int64) number {
	if len(components) > 0 {
		procs = workload.Known(0.0)
		for _, size := range components {
			procs.Value += float64(size)
		}
	}
	if !w.verbatim {
		procs.Value = math.Ceil(procs.Value)
	}
	return procs
}

// perProc returns memory in KiB per processor, worked out from the whole job's if need be.
func (w *writer) perProc(stated, whole, procs number) number {
	if stated.Known || !whole.Known || !w.mebibytes || !(procs.Value > 0) {
		return stated
	}
	return workload.Known(math.Round(whole.Value * 1024 / procs.Value))
}

func (w *writer) status(job *workload.Job) string {
	if w.verbatim && isWord(job.StatusCode) {
		return job.StatusCode
	}
	if job.StatusCode != "" {
		if code, err := strconv.ParseInt(job.StatusCode, 10, 64); err == nil && statusOf(code) == job.Status {
			return job.StatusCode
		}
	}
	switch job.Status {
	case workload.StatusCompleted:
		return "1"
	case workload.StatusFailed, workload.StatusTimeout, workload.StatusEvicted, workload.StatusLost:
		return "0"
	case workload.StatusCancelled:
		return "5"
	}
	return ""
}

func (w *writer) predecessors(ids []int64) string {
	if !w.verbatim {
		ids = ids[:min(1, len(ids))]
	}
	var words []string
	for _, id := range ids {
		words = append(words, strconv.FormatInt(id, 10))
	}
	return strings.Join(words, "&")
}

func isWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' })
}

func isNumber(text string) bool {
	return len(text) <= 9 && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// A numbering gives the texts of a column the numbers that the format asks for.
type numbering struct {
	keeps   func(string) bool
	first   int
	numbers map[string]string
}

// numberingFor keeps a column's own numbers if it starts out with nothing else. Any later names
// then get numbers that are too long to clash with those.
func numberingFor(firstTexts []string, verbatim bool) numbering {
	n := numbering{isNumber, 1e9, map[string]string{}}
	if verbatim {
		n.keeps = isWord
		return n
	}
	for _, text := range firstTexts {
		if !isNumber(text) {
			n.keeps, n.first = func(string) bool { return false }, 1
		}
	}
	return n
}

func (n numbering) of(text string) string {
	if text == "" || n.keeps(text) {
		return text
	}
	if n.numbers[text] == "" {
		n.numbers[text] = strconv.Itoa(n.first + len(n.numbers))
	}
	return n.numbers[text]
}

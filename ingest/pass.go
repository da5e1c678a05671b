package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/trace/trace/internal/compressed"
	"github.com/trace/trace/internal/lines"
	"github.com/trace/trace/workload"
)

// A pass is one reading of a trace. A format's reader counts each record in the report, sets the
// metadata before its first job, and hands each job to emit.
type pass struct {
	*Options
	trace    *Trace
	meta     workload.Meta
	report   Report
	emit     func(*workload.Job) error // keeps nothing of the job but its strings and lists
	hash     *xxh3.Hasher              // of the input, decompressed
	progress *progress
	current  *file           // the one being read
	clock    *clock          // set for the logs that have dates
	survey   *survey         // set for the second reading of such a log
	names    map[string]bool // with Anonymize, those to take out of the header
	sampling bool            // only the first rows are wanted, and no checksum

	// These become warnings.
	seen                               replayFields
	negative, backward, early, undated int64
	oddStates                          []string
	extraColumns                       bool
}

func (t *Trace) newPass(progress *progress) *pass {
	return &pass{Options: &t.options, trace: t, meta: workload.Meta{Format: t.format.name}, hash: xxh3.New(), progress: progress}
}

// newScout returns a pass for a look into a file, whose counts and checksum are thrown away.
func newScout(o *Options) *pass { return &pass{Options: o, hash: xxh3.New(), progress: new(progress)} }

// identifyBy adds to the checksum, for input that is not read as a stream of bytes.
func (p *pass) identifyBy(text string) {
	_, _ = p.hash.WriteString(text) // cannot fail
}

func (p *pass) run() error {
	if p.Anonymize { // a header makes it read the jobs twice
		for _, f := range p.trace.files {
			if err := f.hold(); err != nil {
				return err
			}
		}
	}
	if p.trace.sites != nil {
		return mergeSites(p)
	}
	err := p.trace.format.read(p)
	name := p.trace.files[0].name
	if len(p.TaskModel) > 0 && p.meta.Format != "swim" {
		p.report.warnf("--task-model has no effect: %s is not a SWIM workload", name)
	}
	if p.negative > 0 {
		p.report.warnf("%s has negative values other than -1 (%d of them); they are read as unknown", name, p.negative)
	}
	if p.backward > 0 {
		p.report.warnf("%s has jobs that start before their submission or end before their start (%d times); that wait or run time is unknown. Does it need --timezone?", name, p.backward)
	}
	if p.undated > 0 {
		p.report.warnf("%s has %d submit times on the first day of 1970 among its dates or Unix times; they are read as unknown", name, p.undated)
	}
	if len(p.oddStates) > 0 {
		p.report.warnf("%s has states of unknown meaning, such as %q; they are kept in status_code, with no status", name, p.oddStates)
	}
	return err
}

// eachFile calls read with the decompressed bytes of each file.
func (p *pass) eachFile(read func(name string, r io.Reader) error) error {
	for _, f := range p.trace.files {
		if err := p.readFile(f, read); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) readFile(f *file, read func(name string, r io.Reader) error) error {
	r, err := f.open(p.progress)
	if err != nil {
		return err
	}
	defer r.Close()
	p.current = f
	records, bad := p.report.Records, p.report.badLines().Records
	err = read(f.name, io.TeeReader(r, p.hash))
	if err == nil && p.trace != nil && len(p.trace.files) > 1 {
		return p.checkSkipped(f.name, p.report.badLines().Records-bad, p.report.Records-records)
	}
	if errors.Is(err, compressed.ErrCutShort) && p.SkipBadLines {
		p.report.Records++
		p.report.skip(Skip{"the end of a file that is cut short", 1, err.Error()})
		p.report.warnf("%s is cut short, so the trace lacks an unknown number of jobs", f.name)
		return nil
	}
	return err
}

// A badLine is a fault that spoils one record and no more.
type badLine struct{ error }

func badf(format string, args ...any) error { return badLine{fmt.Errorf(format, args...)} }

// eachLine calls read with each line of a file, and deals with the bad lines that it reports.
func (p *pass) eachLine(name string, r io.Reader, read func(line []byte) error) error {
	for in := lines.NewReader(r); ; {
		line, err := in.Next()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			return nil
		}
		if err == nil {
			err = read(line)
		}
		if err == nil {
			continue
		}
		err = fmt.Errorf("%s:%d: %w", name, in.Number, err)
		if _, bad := errors.AsType[badLine](err); bad {
			err = p.bad(err)
		}
		if err != nil {
			return err
		}
	}
}

// bad skips a counted record that has a fault, or returns the fault if that is not allowed.
func (p *pass) bad(fault error) error {
	if !p.SkipBadLines {
		return fmt.Errorf("%w\n       fix the line, or pass --skip-bad-lines to leave it out and count it", fault)
	}
	p.report.skip(Skip{badLineReason, 1, fault.Error()})
	return nil
}

// checkSkipped refuses to go on without most of a file: the few lines that did parse are then more
// likely misread than sound.
func (p *pass) checkSkipped(name string, bad, records int64) error {
	if 2*bad <= records {
		return nil
	}
	return fmt.Errorf("%s: --skip-bad-lines would leave out %d of its %d records, the first bad line being %s\n       if it is not %s, name its format with --from; if it is a table, name its columns with --map",
		name, bad, records, p.report.badLines().Example, p.meta.Format)
}

// finish judges a log that has been read to its end.
func (p *pass) finish() error {
	if p.report.Jobs == 0 {
		return p.noJobs()
	}
	name := p.trace.files[0].name
	if lacks := p.seen.lacks(); lacks != "" {
		p.report.warnf("%s is read as %s, and no job has %s, so its jobs cannot be replayed; name another format with --from, or a table's columns with --map", name, p.meta.Format, lacks)
	}
	return p.checkSkipped(name, p.report.badLines().Records, p.report.Records)
}

// replayFields says which of the things that a replay needs any job has had.
type replayFields struct{ submit, runTime, size, all bool }

func (f *replayFields) add(job *workload.Job) {
	if f.all {
		return
	}
	size := job.Procs.Value > 0 || job.RequestedProcs.Value > 0 || len(job.Components) > 0
	f.submit, f.runTime, f.size = f.submit || job.Submit.Known, f.runTime || job.RunTime.Known, f.size || size
	f.all = job.Submit.Known && job.RunTime.Known && size
}

// lacks names what no job has, or returns "" if some job can be replayed.
func (f *replayFields) lacks() string {
	if f.all {
		return ""
	}
	var lacking []string
	for i, has := range []bool{f.submit, f.runTime, f.size} {
		if !has {
			lacking = append(lacking, []string{"submit", "run_time", "procs"}[i])
		}
	}
	return cmp.Or(strings.Join(lacking, " or "), "all of submit, run_time and procs")
}

func (p *pass) noJobs() error {
	name := p.trace.files[0].name
	for _, skip := range p.report.Skipped {
		if skip.Example != "" {
			return fmt.Errorf("%s has no jobs: its records were skipped, the first as %s", name, skip.Example)
		}
	}
	return fmt.Errorf("%s:%d: the %s file ends with no jobs in it", name, p.trace.files[0].headLines(), p.meta.Format)
}

// A progress counts the bytes read from disk, before they are decompressed.
type progress struct {
	tell        func(done, total int64)
	done, total int64
}

func (p *progress) add(bytes int) {
	p.done += int64(bytes)
	if p.tell != nil && p.done != p.total {
		p.tell(p.done, p.total)
	}
}

func (p *progress) finish() {
	if p.tell != nil {
		p.tell(p.done, p.done)
	}
}

package ingest

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/bytesize"
	"github.com/trace/trace/internal/duration"
	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/internal/nearest"
	"github.com/trace/trace/workload"
)

// SWIM's workloads give each MapReduce job's bytes, and neither its tasks nor any duration.

const (
	swimCredit      = "SWIM, the Statistical Workload Injector for MapReduce: https://github.com/SWIMProjectUCB/SWIM"
	maxTasksOfModel = 10_000_000 // of one job
)

var (
	swimFields = [...]string{"job", "submit", "gap", "input bytes", "shuffle bytes", "output bytes"}
	swimName   = lazy.Regexp(`(?i)^job_?\d+$`)
)

// A taskModel turns a MapReduce job's bytes into tasks.
type taskModel struct {
	block, reducer      float64 // the bytes that one map reads, and that one reducer reads and writes
	mapRate, reduceRate float64 // bytes read and written per second
	startup             float64 // seconds
	scale               float64 // of every job's bytes
}

func parseTaskModel(settings []string) (taskModel, error) {
	m := taskModel{block: 128 << 20, reducer: 1 << 30, mapRate: 8 << 20, reduceRate: 8 << 20, startup: 2, scale: 1}
	type setting struct {
		key   string
		field *float64
		parse func(string) (float64, error)
	}
	known := []setting{
		{"block", &m.block, bytesize.Parse}, {"reducer", &m.reducer, bytesize.Parse},
		{"map-rate", &m.mapRate, bytesize.Parse}, {"reduce-rate", &m.reduceRate, bytesize.Parse},
		{"startup", &m.startup, duration.Parse}, {"scale", &m.scale, parseScale},
	}
	var keys []string
	for _, s := range known {
		keys = append(keys, s.key)
	}
	for _, text := range settings {
		key, value, _ := strings.Cut(strings.TrimSpace(text), "=")
		at := slices.Index(keys, strings.ToLower(key))
		if at < 0 {
			return m, optionErrorf("--task-model has no key %q; %s", key, nearest.Hint(key, keys))
		}
		x, err := known[at].parse(value)
		if err != nil {
			return m, optionErrorf("--task-model %s: %v", text, err)
		}
		*known[at].field = x
	}
	return m, nil
}

func parseScale(text string) (float64, error) {
	scale, err := strconv.ParseFloat(text, 64)
	if err != nil || !(scale >= 1e-6 && scale <= 1e6) {
		return 0, fmt.Errorf("%q is not a number from 1e-06 to 1e+06", text)
	}
	return scale, nil
}

// String returns the model as --task-model takes it.
func (m taskModel) String() string {
	return fmt.Sprintf("block=%gM,reducer=%gM,map-rate=%gM,reduce-rate=%gM,startup=%gs,scale=%g",
		m.block/(1<<20), m.reducer/(1<<20), m.mapRate/(1<<20), m.reduceRate/(1<<20), m.startup, m.scale)
}

// A swimJob is a line of a workload.
type swimJob struct {
	name                           string
	submit, input, shuffle, output float64
}

// splitSWIM splits a line at the first of these separators that it has, or else at white space.
func splitSWIM(line string) []string {
	for _, separator := range []string{"\t", ";", ","} {
		if strings.Contains(line, separator) {
			return strings.Split(line, separator)
		}
	}
	return strings.Fields(line)
}

func swimCells(line string) []string {
	cells := splitSWIM(line)
	for i, cell := range cells {
		cells[i] = strings.Trim(cell, "\" \u00a0")
	}
	return cells
}

func isSWIM(f *file, o *Options) bool {
	lines := slices.DeleteFunc(f.dataLines(), func(line string) bool { return strings.Trim(line, "\t;, ") == "" })
	if len(lines) > 0 && countNames(swimCells(lines[0]), o.mapping.ExpectedNames()) > 2 { // a table that calls its jobs job1, job2
		return false
	}
	return !o.describesTable() && mostly(lines, func(line string) bool {
		cells := swimCells(line)
		_, err := parseSWIM(cells)
		return err == nil && swimName().MatchString(cells[0])
	})
}

func parseSWIM(cells []string) (swimJob, error) {
	if len(cells) < len(swimFields) {
		return swimJob{}, badf("the line has %d of SWIM's %d fields: %s", len(cells), len(swimFields), strings.Join(swimFields[:], ", "))
	}
	var numbers [len(swimFields)]float64
	for i := 1; i < len(numbers); i++ {
		x, err := strconv.ParseFloat(cells[i], 64)
		if err != nil || !(x >= 0 && x < 1e18) {
			return swimJob{}, badf("%s (field %d) is %q, not a number from 0 to 1e+18", swimFields[i], i+1, cells[i])
		}
		numbers[i] = x
	}
	if cells[0] == "" {
		return swimJob{}, badf("the job (field 1) has no name")
	}
	return swimJob{cells[0], numbers[1], numbers[3], numbers[4], numbers[5]}, nil
}

func readSWIM(p *pass) error {
	p.meta.KeepDependencies, p.meta.Header = true, []string{swimCredit}
	p.report.warnf("SWIM records no tasks and no durations: these are modelled from each job's bytes, with --task-model %s", p.taskModel)
	names := map[string]bool{}
	return p.eachFile(func(name string, r io.Reader) error {
		return p.eachLine(name, r, func(line []byte) error {
			text := string(line)
			cells := swimCells(text)
			if strings.Join(cells, "") == "" || strings.HasPrefix(text, "#") {
				return nil
			}
			job, err := parseSWIM(cells)
			if err != nil && len(names) == 0 && !swimName().MatchString(cells[0]) { // a title or a header
				return nil
			}
			p.report.Records++
			switch {
			case err != nil:
			case names[job.name]:
				err = badf("the job %s comes twice", job.name)
			case strings.Contains(strings.ToLower(job.name), "total"):
				err = badf("%q is a row of totals, and no job", job.name)
			}
			if err != nil {
				return err
			}
			names[job.name] = true
			return p.emitSWIM(job)
		})
	})
}

// emitSWIM counts each of a job's tasks as a record. As in SWIM's own scripts, there is a map for each
// block of input, and the reducers are in proportion to the shuffle and the output.
func (p *pass) emitSWIM(j swimJob) error {
	m := p.taskModel
	input, shuffle, output := j.input*m.scale, j.shuffle*m.scale, j.output*m.scale
	maps, reducers, mapOutput := max(1, math.Ceil(input/m.block)), 0.0, output
	if shuffle > 0 {
		reducers, mapOutput = max(1, math.Round((shuffle+output)/m.reducer)), shuffle
	}
	mapTime := m.startup + (input+mapOutput)/maps/m.mapRate
	reduceTime := m.startup + (shuffle+output)/cmp.Or(reducers, math.Inf(1))/m.reduceRate
	switch {
	case maps+reducers > maxTasksOfModel:
		return badf("the job would have %.0f tasks, past the limit of %d; give --task-model a larger block or a smaller scale", maps+reducers, maxTasksOfModel)
	case max(j.submit, mapTime, reduceTime) > duration.Max:
		return badf("the job has a time past the limit of %g s", duration.Max)
	}
	p.report.Records += int64(maps+reducers) - 1
	task := workload.Job{Workflow: j.name, Submit: workload.Known(duration.ToMicrosecond(j.submit)), Procs: workload.Known(1.0)}
	mapTask := task
	mapTask.Stage, mapTask.InputBytes = "map", workload.Known(math.Round(input/maps))
	if err := p.emitTasks(mapTask, maps, mapTime); err != nil {
		return err
	}
	task.Stage, task.AfterStages, task.StageBytes = "reduce", "map", workload.Known(math.Round(shuffle/max(1, reducers)))
	return p.emitTasks(task, reducers, reduceTime)
}

func (p *pass) emitTasks(task workload.Job, count, runTime float64) error {
	task.RunTime = workload.Known(duration.ToMicrosecond(runTime))
	for i := range int64(count) {
		task.ID, task.Task = p.report.Jobs+1, workload.Known(i)
		if err := p.emit(&task); err != nil {
			return err
		}
	}
	return nil
}

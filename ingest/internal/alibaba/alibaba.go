// Package alibaba reads the batch tasks of Alibaba's cluster trace of 2018, batch_task.csv.
//
// A task's name holds its job's graph: J4_2_3 is task 4, which waits for all instances of tasks 2
// and 3. A task called task_ and a random text waits for none.
package alibaba

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/duration"
	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/workload"
)

// Columns are those of the file, which is published without a header.
var Columns = []string{"task_name", "instance_num", "job_name", "task_type", "status", "start_time", "end_time", "plan_cpu", "plan_mem"}

// longestName is where the publisher cut the names.
const longestName = 50

var graphName = lazy.Regexp(`^[A-Za-z]\d+(_\d+)*_?$`)

// IsTaskName reports whether text is the name of a task.
func IsTaskName(text string) bool {
	return graphName().MatchString(text) || strings.HasPrefix(text, "task_") && text != Columns[0] || text == "MergeTask"
}

// A Task is a row of the file. A number that it lacks is 0.
type Task struct {
	Name, Status string
	Instances    float64
	Start, End   float64
	CPU          float64 // of an instance, in hundredths of a core
}

// numbers returns the task's own number and those of its parents, if its name has them.
func (t *Task) numbers() (own string, parents []string) {
	if !graphName().MatchString(t.Name) {
		return "", nil
	}
	numbers := strings.Split(strings.TrimSuffix(t.Name[1:], "_"), "_")
	return numbers[0], numbers[1:]
}

type job struct {
	name  string
	tasks []Task
}

// A Trace gathers tasks by job, since a task may come before its parents.
type Trace struct {
	jobs   []job
	byName map[string]int

	// These are counted as the jobs are yielded.
	FullNames      int // names of the greatest length, which may have lost parents
	CutNames       int // those of them that surely have, since they end in _
	MissingParents int
}

// Add adds a task to its job.
func (t *Trace) Add(jobName string, task Task) {
	at, found := t.byName[jobName]
	if !found {
		if t.byName == nil {
			t.byName = map[string]int{}
		}
		at, jobName = len(t.jobs), strings.Clone(jobName)
		t.byName[jobName] = at
		t.jobs = append(t.jobs, job{name: jobName})
	}
	t.jobs[at].tasks = append(t.jobs[at].tasks, task)
}

// Jobs yields a row for each task, or for each of its instances, job by job. The bool is false for
// all instances of a task but the first.
func (t *Trace) Jobs(instances bool) iter.Seq2[*workload.Job, bool] {
	return func(yield func(*workload.Job, bool) bool) {
		yielded := int64(0)
		for _, j := range t.jobs {
			rows := t.rowsOf(j, yielded, instances)
			for i := range rows {
				row, count := &rows[i], int64(1)
				if instances {
					count = max(1, int64(j.tasks[i].Instances))
				}
				for instance := range count {
					yielded++
					row.ID = yielded
					if instances {
						row.Task = workload.Known(instance)
					}
					if !yield(row, instance == 0) {
						return
					}
				}
			}
		}
	}
}

// rowsOf returns a row for each of a job's tasks, which follow so many others.
func (t *Trace) rowsOf(j job, before int64, instances bool) []workload.Job {
	rows, byNumber := make([]workload.Job, len(j.tasks)), map[string][]int64{}
	parents := make([][]string, len(j.tasks))
	submit, makespan := j.span()
	for i := range j.tasks {
		rows[i] = j.tasks[i].row(instances)
		rows[i].Workflow, rows[i].Submit, rows[i].RecordedMakespan = j.name, submit, makespan
		rows[i].Stage, parents[i] = j.tasks[i].numbers()
		byNumber[rows[i].Stage] = append(byNumber[rows[i].Stage], before+int64(i)+1)
	}
	for i := range rows {
		known := t.knownParents(j.tasks[i].Name, parents[i], byNumber)
		if instances {
			rows[i].AfterStages = strings.Join(known, " ")
			continue
		}
		for _, number := range known {
			rows[i].DependsOn = append(rows[i].DependsOn, byNumber[number]...)
		}
	}
	return rows
}

// knownParents leaves out the parents that the job lacks, and the last of a cut name if it may be
// only the first digits of a number.
func (t *Trace) knownParents(name string, parents []string, byNumber map[string][]int64) (known []string) {
	if len(name) == longestName && len(parents) > 0 {
		t.FullNames++
		if strings.HasSuffix(name, "_") {
			t.CutNames++
		} else if beginsAnother(parents[len(parents)-1], byNumber) {
			parents = parents[:len(parents)-1]
		}
	}
	for _, number := range parents {
		if byNumber[number] == nil {
			t.MissingParents++
		} else if !slices.Contains(known, number) {
			known = append(known, number)
		}
	}
	return known
}

func beginsAnother(number string, byNumber map[string][]int64) bool {
	for digit := range 10 {
		if byNumber[number+strconv.Itoa(digit)] != nil {
			return true
		}
	}
	return false
}

// span returns when a job's first task started, and the time to the end of its last if all ended.
func (j job) span() (start, length workload.Optional[float64]) {
	first, last, ended := math.Inf(1), 0.0, true
	for _, task := range j.tasks {
		if task.Start > 0 {
			first = min(first, task.Start)
		}
		last, ended = max(last, task.End), ended && task.End > 0 && task.Status != "Running"
	}
	if math.IsInf(first, 1) {
		return start, length
	}
	if ended && last >= first {
		length = workload.Known(duration.ToMicrosecond(last - first))
	}
	return workload.Known(duration.ToMicrosecond(first)), length
}

var statuses = map[string]string{
	"terminated": workload.StatusCompleted, "failed": workload.StatusFailed, "running": workload.StatusRunning, "waiting": workload.StatusPending,
}

func (t *Task) row(instances bool) workload.Job {
	row := workload.Job{SourceID: t.Name, Status: statuses[strings.ToLower(t.Status)], StatusCode: t.Status}
	if t.Start > 0 && t.End >= t.Start {
		row.RunTime = workload.Known(duration.ToMicrosecond(t.End - t.Start))
	}
	if row.RunTime.Known && row.Status == workload.StatusRunning {
		row.Censored = workload.CensoredEnd
	}
	cpu := t.CPU
	if !instances {
		cpu *= t.Instances
	}
	if cpu > 0 {
		row.Procs = workload.Known(cpu / 100)
		row.RequestedProcs = row.Procs
	}
	return row
}

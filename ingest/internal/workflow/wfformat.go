package workflow

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/duration"
	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/workload"
)

// WfFormat renamed its members from version to version, and no name changed its meaning. So these
// types have the names of all versions, and the version's number is not needed.

type instance struct {
	Name, Description  string
	WMS, RuntimeSystem struct{ Name, Version string }
	Workflow           struct {
		execution                // up to 1.4
		Jobs          []wfTask   // its tasks, up to 1.2
		Execution     *execution // from 1.5
		Specification *struct {
			Tasks []wfTask
			Files []wfFile
		}
	}
}

type execution struct {
	Makespan, MakespanInSeconds *float64
	Tasks                       []wfTask
	Machines                    []struct {
		CPU struct{ Count, CoreCount int }
	}
}

type wfTask struct {
	ID, Name                string
	Parents, Children       []string
	Files                   []wfFile // up to 1.4
	InputFiles, OutputFiles []string

	Runtime, RuntimeInSeconds *float64
	Cores, CoreCount          *float64
	Memory, MemoryInBytes     *float64 // Memory is in kB
	Priority                  *float64
	Machine                   string
	Machines                  []string
}

type wfFile struct {
	ID, Path, Name, Link string
	// The old schemas say that Size is in kB. The published files have bytes, and WfCommons' own
	// migration copies it to SizeInBytes unchanged.
	Size, SizeInBytes float64
}

// ReadWfFormat reads a WfCommons instance of version 1.0 or later.
func ReadWfFormat(text []byte) (*Workflow, error) {
	var in instance
	if err := json.Unmarshal(text, &in); err != nil {
		return nil, err
	}
	run, tasks := &in.Workflow.execution, in.oldTasks()
	if in.Workflow.Specification != nil {
		run = cmp.Or(in.Workflow.Execution, new(execution))
		tasks = in.specifiedTasks(run)
	}
	if len(tasks) == 0 {
		return nil, errors.New("the workflow has no tasks, under workflow.specification.tasks, workflow.tasks or workflow.jobs")
	}
	if makespan := amount(cmp.Or(run.MakespanInSeconds, run.Makespan), 1); makespan.Value > 0 && makespan.Value <= duration.Max {
		for i := range tasks {
			tasks[i].job.RecordedMakespan = workload.Known(duration.ToMicrosecond(makespan.Value))
		}
	}
	w := &Workflow{Name: in.Name, Header: in.header(), Clusters: run.clusters()}
	return w, w.link(tasks)
}

func (in *instance) header() []string {
	var lines []string
	if in.Description != "" {
		lines = strings.Split(in.Description, "\n")
	}
	if system := cmp.Or(in.RuntimeSystem, in.WMS); system.Name != "" {
		lines = append(lines, strings.TrimSpace("Run by "+system.Name+" "+system.Version))
	}
	return lines
}

// clusters returns a cluster for each machine, if all say how many cores they have.
func (run *execution) clusters() string {
	var sizes []string
	for _, machine := range run.Machines {
		cores := cmp.Or(machine.CPU.CoreCount, machine.CPU.Count)
		if cores <= 0 {
			return ""
		}
		sizes = append(sizes, strconv.Itoa(cores))
	}
	return strings.Join(sizes, ",")
}

// oldTasks returns the tasks of versions 1.0 to 1.4, which call each other by name.
func (in *instance) oldTasks() (tasks []task) {
	for _, stated := range slices.Concat(in.Workflow.Jobs, in.Workflow.Tasks) {
		t := newTask(cmp.Or(stated.Name, stated.ID), &stated, &stated)
		for _, f := range stated.Files {
			used := file{f.Path + f.Name, cmp.Or(f.SizeInBytes, f.Size)}
			if strings.EqualFold(f.Link, "input") {
				t.inputs = append(t.inputs, used)
			} else {
				t.outputs = append(t.outputs, used)
			}
		}
		tasks = append(tasks, t)
	}
	return tasks
}

// specifiedTasks returns the tasks of version 1.5, which call each other and their files by id.
func (in *instance) specifiedTasks(run *execution) (tasks []task) {
	specification := in.Workflow.Specification
	sizes, runs := map[string]float64{}, map[string]*wfTask{}
	for _, f := range specification.Files {
		sizes[f.ID] = f.SizeInBytes
	}
	for i := range run.Tasks {
		runs[run.Tasks[i].ID] = &run.Tasks[i]
	}
	sized := func(ids []string) (files []file) {
		for _, id := range ids {
			size, listed := sizes[id]
			if !listed {
				size = -1
			}
			files = append(files, file{id, size})
		}
		return files
	}
	for _, stated := range specification.Tasks {
		t := newTask(stated.ID, &stated, cmp.Or(runs[stated.ID], new(wfTask)))
		t.inputs, t.outputs = sized(stated.InputFiles), sized(stated.OutputFiles)
		tasks = append(tasks, t)
	}
	return tasks
}

// serialNumber is what Pegasus appends to a program's name to name a task.
var serialNumber = lazy.Regexp(`_ID\d+$`)

func newTask(id string, stated, ran *wfTask) task {
	const mebibyte = 1 << 20
	job := workload.Job{
		SourceID: id, Name: serialNumber().ReplaceAllString(stated.Name, ""),
		Procs: amount(cmp.Or(ran.CoreCount, ran.Cores), 1), Memory: amount(ran.MemoryInBytes, 1.0/mebibyte),
		NodeList: cmp.Or(strings.Join(ran.Machines, ","), ran.Machine),
	}
	if !job.Memory.Known {
		job.Memory = amount(ran.Memory, 1000.0/mebibyte)
	}
	if ran.Priority != nil {
		job.Priority = workload.Known(*ran.Priority)
	}
	return task{job: job, runTime: cmp.Or(ran.RuntimeInSeconds, ran.Runtime), parents: stated.Parents, children: stated.Children}
}

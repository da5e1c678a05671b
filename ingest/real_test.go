package ingest_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/bits"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/trace/trace/ingest"
	"github.com/trace/trace/internal/testenv"
	"github.com/trace/trace/swf"
	"github.com/trace/trace/workload"
)

var (
	xdmodColumns = strings.Fields(`JobID JobIDRaw Cluster Partition QOS Account Group GID User UID Submit Eligible Start End
		Elapsed ExitCode State NNodes NCPUS ReqCPUS ReqMem ReqTRES AllocTRES Timelimit NodeList JobName`)
	sonarColumns = strings.Fields(`JobID JobIDRaw User Account State Start End AveCPU AveDiskRead AveDiskWrite AveRSS AveVMSize
		ElapsedRaw ExitCode Layout MaxRSS MaxVMSize MinCPU ReqCPUS ReqMem ReqNodes Reservation Submit Suspended SystemCPU
		TimelimitRaw UserCPU NodeList Partition AllocTRES Priority JobName`)
)

func readShared(t *testing.T, options ingest.Options, name string) result {
	t.Helper()
	return readPaths(t, options, testenv.Shared(t, "data/"+name))
}

// tally counts the jobs by the value of a column.
func (r result) tally(column string) map[string]int {
	counts := map[string]int{}
	for i := range r.jobs {
		counts[cell(&r.jobs[i], column)]++
	}
	return counts
}

// factsOf returns the columns of facts-swf.tsv.
func factsOf(t *testing.T, name string) []float64 {
	trace, err := ingest.Open([]string{testenv.Shared(t, "data/"+name)}, plain)
	check(t, err)
	var runTime, procs, work, powers float64
	first, last, users := math.Inf(1), 0.0, map[string]bool{"": true}
	for job, err := range workload.Jobs(trace) {
		check(t, err)
		runTime, procs, work = runTime+job.RunTime.Value, procs+job.Procs.Value, work+job.RunTime.Value*job.Procs.Value
		if !job.Submit.Known {
			job.Submit.Value = -1
		}
		first, last, users[job.User] = min(first, job.Submit.Value), max(last, job.Submit.Value), true
		if bits.OnesCount(uint(job.Procs.Value)) == 1 {
			powers++
		}
	}
	if meta := trace.Meta(); meta.Format == "gwf" {
		first, last = first+float64(meta.Origin.Unix()), last+float64(meta.Origin.Unix())
	}
	return []float64{float64(trace.Report().Jobs), runTime, procs, work, first, last, float64(len(users) - 1), powers}
}

func TestRealSWFAndGWFLogs(t *testing.T) {
	text, err := os.ReadFile(testenv.Shared(t, "data/facts-swf.tsv"))
	check(t, err)
	rows := strings.Split(strings.TrimSpace(string(text)), "\n")
	for _, row := range rows[1:] {
		cells := strings.Fields(row)
		t.Run(cells[0], func(t *testing.T) {
			t.Parallel()
			for i, got := range factsOf(t, cells[0]) {
				if want, _ := strconv.ParseFloat(cells[i+1], 64); math.Abs(got-want) > 1e-3 {
					t.Errorf("%s: got %f, want %s", strings.Fields(rows[0])[i+1], got, cells[i+1])
				}
			}
		})
	}
}

// fieldsOf returns a log's comments, and its lines with each number in one spelling.
func fieldsOf(log []byte) (comments, records []string) {
	for line := range strings.Lines(string(log)) {
		fields := strings.Fields(line)
		if len(fields) > 0 && fields[0][0] == ';' {
			comments = append(comments, strings.TrimSpace(line))
		} else if len(fields) >= 18 {
			for i, field := range fields {
				if value, err := strconv.ParseFloat(field, 64); err == nil {
					fields[i] = strconv.FormatFloat(value, 'f', -1, 64)
				}
			}
			records = append(records, strings.Join(fields[:18], " "))
		}
	}
	return comments, records
}

func TestRealLogsComeBackFromTheJobTable(t *testing.T) {
	for _, name := range []string{"DAS2-fs1-2003-1", "KTH-SP2-1996-2", "lublin_256"} {
		path := testenv.Shared(t, "data/swf/"+name+".swf.gz")
		packed, err := os.ReadFile(path)
		check(t, err)
		unpacked, err := gzip.NewReader(bytes.NewReader(packed))
		check(t, err)
		log, err := io.ReadAll(unpacked)
		check(t, err)
		trace, err := ingest.Open([]string{path}, plain)
		check(t, err)
		stored := jobTable(t, trace)
		table, err := workload.NewTable(name, strings.NewReader(stored), int64(len(stored)))
		check(t, err)
		var back bytes.Buffer
		check(t, swf.Write(&back, table))

		wantComments, want := fieldsOf(log)
		comments, got := fieldsOf(back.Bytes())
		if len(wantComments) > 0 && !slices.Equal(comments, wantComments) {
			t.Errorf("%s: the header has become %q", name, comments)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: the %d records have changed", name, len(want))
		}
	}
}

func TestRealSacctDumps(t *testing.T) {
	r := readShared(t, ingest.Options{Columns: xdmodColumns}, "sacct/xdmod-pozidriv.log.gz")
	equal(t, "xdmod", fmt.Sprint(r.tally("status")), "map[cancelled:468 completed:10134 evicted:86 failed:1007 timeout:9]")
	r.warns(t, "start of the log is thin...--window")

	r = readShared(t, ingest.Options{Columns: sonarColumns}, "sacct/sonar-fox-2025.txt")
	status := r.tally("status")
	equal(t, "sonar", fmt.Sprint(r.report.Records, len(r.jobs), status["completed"], status["running"], status["pending"]), "301 122 49 32 31")
	equal(t, "censored", r.tally("censored")["end"], 32)

	// One job, five times over, with ever more bars in its eight columns of free text.
	r = readShared(t, plain, "sacct/slurmsim-dump2110.log")
	r.want(t, "job_id user site run_time requested_time procs", "7957382 user001 cluster001 56 86400 2")
	equal(t, "duplicates", r.report.Duplicates, 4)

	readShared(t, plain, "sacct/slurm2sql-1.txt")
	readShared(t, ingest.Options{Columns: xdmodColumns}, "sacct/xdmod-unit.log")
	readShared(t, ingest.Options{Columns: xdmodColumns}, "sacct/xdmod-job-arrays.log")
}

func TestRealTorqueAccounting(t *testing.T) {
	r := readShared(t, plain, "pbs/torque-20130819.gz")
	codes := r.tally("status_code")
	equal(t, "ids, ends and successes", fmt.Sprint(len(r.tally("job_id")), len(r.jobs)-codes[""]-codes["D"], codes["0"]), "257 234 198")
}

func TestRealBatsimFiles(t *testing.T) {
	input, output := readShared(t, plain, "batsim/medium_late.json"), readShared(t, plain, "batsim/medium_late-easy-out_jobs.csv")
	equal(t, "jobs and resources", fmt.Sprint(len(input.jobs), " ", input.meta.Clusters), "801 32")
	equal(t, "sizes in Batsim's own schedule", fmt.Sprint(output.tally("procs")), fmt.Sprint(input.tally("procs")))
	readShared(t, plain, "batsim/test_various_profile_types.json").warns(t, "no run time")
}

func TestRealTables(t *testing.T) {
	pods := readShared(t, plain, "alibaba/openb_pod_list_default.csv.gz")
	equal(t, "pods, and those never scheduled", fmt.Sprint(len(pods.jobs), pods.tally("run_time")[""]), "8152 897")
	for name, want := range map[string]string{"wtf/shell-tasks.parquet": "wtf 10208", "opendc/surf_week-tasks.parquet": "opendc 6295"} {
		r := readShared(t, plain, name)
		equal(t, name, fmt.Sprint(r.meta.Format, " ", len(r.jobs)-r.tally("run_time")[""]), want)
	}
}

func TestRealGoogleTrace(t *testing.T) {
	for level, want := range map[string]string{"job": "11640 7452 4273983.880685", "task": "471167 274238 481277060.837663"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			trace, err := ingest.Open([]string{testenv.Shared(t, "data/google2011")}, ingest.Options{Level: level})
			check(t, err)
			var whole, microseconds int64
			for job, err := range workload.Jobs(trace) {
				if check(t, err); job.RunTime.Known && job.Censored == "" {
					whole, microseconds = whole+1, microseconds+int64(math.Round(job.RunTime.Value*1e6))
				}
			}
			equal(t, "rows, whole runs and their time", fmt.Sprintf("%d %d %d.%06d", trace.Report().Jobs, whole, microseconds/1e6, microseconds%1e6), want)
		})
	}
}

func TestRealMachines(t *testing.T) {
	for name, want := range map[string]int{"google2011": 12477, "alibaba/openb_node_list_all_node.csv": 1523} {
		machines, _, err := ingest.Machines([]string{testenv.Shared(t, "data/"+name)}, plain)
		check(t, err)
		equal(t, name, machines.MachineCount(), want)
	}
	_, report, err := ingest.Machines([]string{testenv.Shared(t, "data/google2019/machine_events-000000000000.json.gz")}, plain)
	check(t, err)
	equal(t, "machine events of 2019", report.Records, 46219)
}

// The recording is of an Android device. A thread's bursts must add up to its time between switches.
func TestARealRecordingOfTheScheduler(t *testing.T) {
	const name = "ftrace/surfaceflinger.txt.gz"
	file, err := os.Open(testenv.Shared(t, "data/"+name))
	check(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	check(t, err)
	text, err := io.ReadAll(unzipped)
	check(t, err)
	want, since := map[string]float64{}, map[string]float64{} // by thread, and by CPU
	for _, m := range regexp.MustCompile(`\[(\d+)\].* (\d+\.\d+): sched_switch:.*prev_pid=(\d+)`).FindAllStringSubmatch(string(text), -1) {
		at, err := strconv.ParseFloat(m[2], 64)
		check(t, err)
		if from, known := since[m[1]]; known {
			want[m[3]] += at - from
		}
		since[m[1]] = at
	}
	got, cutOff := map[string]float64{}, map[string]bool{}
	for _, burst := range readShared(t, ingest.Options{}, name).jobs {
		got[burst.Workflow] += burst.RunTime.Value
		cutOff[burst.Workflow] = cutOff[burst.Workflow] || burst.Censored != ""
	}
	if len(got) != 82 {
		t.Errorf("there are %d threads, want 82", len(got))
	}
	for thread, ran := range got {
		if !cutOff[thread] && math.Abs(ran-want[thread]) > 1e-8 {
			t.Errorf("thread %s ran for %v s, want %v", thread, ran, want[thread])
		}
	}
}

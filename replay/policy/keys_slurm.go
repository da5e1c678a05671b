package policy

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/duration"
	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/internal/slurmconf"
	"github.com/trace/trace/replay/schedule"
)

// ofTheSite is the value of slurm-conf that stands for the file which the platform was read from.
const ofTheSite = "site"

func slurmKeys() []key {
	return []key{{
		name: "slurm-conf", value: value{aFile, setSlurmConf}, defaultFrom: defaultSlurmConf,
		when: condition{"with order=multifactor", func(c *config) bool {
			order, _ := lookup(c.given, "order")
			return strings.EqualFold(order, "multifactor") || defaultSlurmConf(c) != ""
		}},
		help: "A slurm.conf, or the output of scontrol show config, to take the weights and backfill settings from. Any key overrides it. " +
			"With site, the default of the preset slurm, it is the one given to --clusters.",
	}}
}

func defaultSlurmConf(c *config) string {
	if c.policy.preset.Name == "slurm" && c.hasSlurmSite() {
		return ofTheSite
	}
	return ""
}

func (c *config) hasSlurmSite() bool { return c.platform.Site != nil && c.platform.Site.Slurm != "" }

func setSlurmConf(c *config, text string) (string, error) {
	switch {
	case text != ofTheSite:
		return file(takeSlurmConf).set(c, text)
	case !c.hasSlurmSite():
		return "", errors.New("the platform was not read from a slurm.conf; give that to --clusters, or name a file here")
	}
	return text, takeSlurmConf(c, "slurm.conf", c.platform.Site.Slurm)
}

func takeSlurmConf(c *config, path, text string) error {
	conf, err := parseSlurmConf(path, text, c.policy.read, c.onNodes())
	if err != nil {
		return err
	}
	c.given = slices.Insert(c.given, c.stock, conf.keys...)
	c.order.Share.Allotment.Partitions, c.order.Share.Allotment.Tiers = conf.partitions, conf.tiers
	c.warnings = append(c.warnings, conf.warnings...)
	weight, _ := lookup(conf.keys, "weight-fairshare")
	if _, given := lookup(c.given, "shares"); c.onNodes() && !given && len(c.platform.Site.Shares) == 0 && weight != "" && weight != "0" {
		c.warnings = append(c.warnings, path+": fair share counts, and the shares are not known, so all are taken as equal; give --limits the output of sshare -aP or sacctmgr -P show assoc")
	}
	return nil
}

// takeAllotmentOfSite gives the order the site's shares and priorities, where no key has given others.
func (c *config) takeAllotmentOfSite() {
	site, shares := c.platform.Site, &c.order.Share
	if site == nil {
		return
	}
	shares.Allotment.TakePriorities(site)
	weighsShares := c.order.Weights.FairShare > 0 || c.orderKind.Name == "fairshare" || c.mentions("fairshare")
	if shares.File == "" && weighsShares {
		shares.Allotment.TakeShares(site)
	}
}

// A slurmConf is what a slurm.conf says about the scheduling decision.
type slurmConf struct {
	keys              []schedule.Key
	partitions, tiers map[string]float64
	warnings          []string
	onNodes           bool

	settings          map[string]*slurmSetting // by name in lower case
	inOrder           []*slurmSetting          // of their first lines
	repeated          []string                 // the settings and partitions that are given more than once
	partitionDefaults map[string]float64       // the priorities of PartitionName=DEFAULT
}

// A slurmSetting is what the last line for one name says.
type slurmSetting struct {
	keys     []schedule.Key
	fifo     bool     // PriorityType=priority/basic, which voids the weights
	ignored  []string // what would matter
	tooLarge []string
}

// A translation turns the value of one of Slurm's settings into that of a key.
type translation struct {
	key   string
	value func(string) (string, error)
}

var slurmSettings = map[string]translation{
	"priorityweightage":       {"weight-age", slurmWeight},
	"priorityweightfairshare": {"weight-fairshare", slurmWeight},
	"priorityweightjobsize":   {"weight-size", slurmWeight},
	"priorityweightpartition": {"weight-partition", slurmWeight},
	"priorityweightqos":       {"weight-qos", slurmWeight},
	"prioritydecayhalflife":   {"half-life", slurmTime},
	"prioritymaxage":          {"max-age", slurmTime},
	"prioritycalcperiod":      {"share-period", slurmTime},
	"priorityfavorsmall":      {"favor-small", slurmSwitch},
}

// A schedulerParameter is a whole number up to most, in a unit.
type schedulerParameter struct {
	key, unit             string
	most                  uint64 // above it, Slurm logs an error and keeps its default
	needsNodes, mayBeZero bool
}

var schedulerParameters = map[string]schedulerParameter{
	"bf_interval":         {key: "interval", unit: "s", most: 10800},
	"bf_window":           {key: "horizon", unit: "m", most: 43200},
	"bf_max_job_test":     {key: "tests", most: 1e6},
	"max_job_bf":          {key: "tests", most: 1e6}, // its former name
	"default_queue_depth": {key: "queue-depth", most: math.MaxInt32},
	"bf_resolution":       {key: "resolution", unit: "s", most: 3600, needsNodes: true},
	"bf_max_job_user":     {key: "user-tests", most: 1e6, needsNodes: true, mayBeZero: true},
	"bf_max_job_part":     {key: "partition-tests", most: 1e6, needsNodes: true, mayBeZero: true},
	"batch_sched_delay":   {key: "spacing", unit: "s", most: math.MaxInt32, needsNodes: true, mayBeZero: true},
	"sched_interval":      {key: "full-interval", unit: "s", most: math.MaxInt32, needsNodes: true, mayBeZero: true},
}

var (
	bearsOnChoices = lazy.Regexp(`(?i)^(prio|sched|preempt|select|fairshare|topology|overtimelimit|accountingstorageenforce|jobsubmit|completewait|licenses)`)
	// readBySite has the settings that a platform of nodes has taken, or has warned of itself.
	readBySite = lazy.Regexp(`(?i)^(select|topology|accountingstorageenforce)`)
	// idleSetting has those that matter only beside another, which gets the warning, or not at all.
	idleSetting = lazy.Regexp(`(?i)^(schedulertimeslice|schedulerport|schedulerrootfilter|preemptexempttime|preemptparameters)$`)
	switchedOff = lazy.Regexp(`^(([a-z_]+/)?(none|default|flat)|off|no|0|0 (sec|min)|\(null\))$`)
	// idleParameter has the scheduler's parameters that are about its own work, which takes no time in a
	// replay, or about what happens before a job is submitted and after it has started.
	idleParameter = lazy.Regexp(`^(bf_continue|bf_max_time|bf_yield_.*|build_queue_timeout|max_sched_time|sched_min_interval|max_rpc_c.*|` +
		`max_script_size|max_array_tasks|max_depend_depth|kill_invalid_depend|nohold_on_prolog_fail|.*_wait_nodes|enable_user_top|)$`)
)

func parseSlurmConf(path, text string, read func(string) (string, error), onNodes bool) (c *slurmConf, err error) {
	c = &slurmConf{
		partitions: map[string]float64{}, tiers: map[string]float64{},
		settings: map[string]*slurmSetting{}, partitionDefaults: map[string]float64{}, onNodes: onNodes,
	}
	c.warnings, err = slurmconf.Read(path, text, read, c.line)
	if err != nil {
		return nil, err
	}
	var all slurmSetting
	for _, s := range c.inOrder {
		c.keys = append(c.keys, s.keys...)
		all.fifo = all.fifo || s.fifo
		note(&all.ignored, s.ignored...)
		note(&all.tooLarge, s.tooLarge...)
	}
	if len(c.settings) == 0 && !onNodes { // a site's file may have nothing but nodes and partitions
		return nil, fmt.Errorf("%s has no settings of the form Name=value", path)
	}
	isWeight := func(k schedule.Key) bool { return strings.HasPrefix(k.Name, "weight-") && k.Value != "0" }
	if all.fifo && slices.ContainsFunc(c.keys, isWeight) {
		c.keys = slices.DeleteFunc(c.keys, isWeight)
		c.warnings = append(c.warnings, path+": under PriorityType=priority/basic the file's weights do not count")
	}
	c.warn(path, "given more than once, so only the last counts", c.repeated)
	c.warn(path, "too large for Slurm, which keeps its default instead", all.tooLarge)
	c.warn(path, "ignored, though they affect scheduling", all.ignored)
	return c, nil
}

func (c *slurmConf) warn(path, what string, names []string) {
	if len(names) > 0 {
		c.warnings = append(c.warnings, fmt.Sprintf("%s: %s: %s", path, what, strings.Join(names, ", ")))
	}
}

// setting returns what is known of a name so far.
func (c *slurmConf) setting(name string) *slurmSetting {
	name = strings.ToLower(name)
	if c.settings[name] == nil {
		c.settings[name] = new(slurmSetting)
		c.inOrder = append(c.inOrder, c.settings[name])
	}
	return c.settings[name]
}

func (c *slurmConf) line(line slurmconf.Line) error {
	switch {
	case line.Name == "" && bearsOnChoices().MatchString(line.Text) && !strings.HasSuffix(line.Text, ":"):
		return fmt.Errorf("%q is not Name=value", line.Text)
	case strings.EqualFold(line.Name, "PartitionName"):
		return c.partition(line.Options())
	case line.Name == "": // a heading of scontrol's
		return nil
	}
	// As in Slurm, a later line replaces an earlier one whole, even where its value is a list.
	s := c.setting(line.Name)
	if len(s.keys) > 0 || s.fifo {
		note(&c.repeated, line.Name)
	}
	*s = slurmSetting{}
	if line.Value == "" || c.onNodes && readBySite().MatchString(line.Name) {
		return nil
	}
	if err := s.read(line.Name, strings.ToLower(line.Value), c.onNodes); err != nil {
		return fmt.Errorf("%s=%s: %w", line.Name, line.Value, err)
	}
	return nil
}

func (s *slurmSetting) set(name, value string) {
	s.keys = append(s.keys, schedule.Key{Name: name, Value: value})
}

// note adds names to a list for a warning.
func note(list *[]string, names ...string) {
	const most = 500
	for _, name := range names {
		if len(*list) < most && !slices.Contains(*list, name) {
			*list = append(*list, name)
		}
	}
}

func (s *slurmSetting) read(name, value string, onNodes bool) error {
	switch lower := strings.ToLower(name); {
	case slurmSettings[lower].key != "":
		translated, err := slurmSettings[lower].value(value)
		s.set(slurmSettings[lower].key, translated)
		return err
	case lower == "prioritytype" && (value == "priority/basic" || value == "priority/multifactor"):
		s.fifo = value == "priority/basic"
	case lower == "schedulertype" && value == "sched/builtin":
		s.set("backfill", "none")
	case lower == "schedulertype" && value == "sched/backfill":
	case lower == "priorityflags":
		s.priorityFlags(value)
	case lower == "schedulerparameters":
		return s.schedulerParameters(value, onNodes)
	case bearsOnChoices().MatchString(name) && !idleSetting().MatchString(name) && !switchedOff().MatchString(value):
		note(&s.ignored, name)
	}
	return nil
}

func (s *slurmSetting) priorityFlags(list string) {
	for _, flag := range slurmconf.List(list) {
		if flag == "no_fair_tree" || flag == "depth_oblivious" {
			s.set("fairshare", "classic")
		}
		if flag != "no_fair_tree" && flag != "fair_tree" {
			note(&s.ignored, "PriorityFlags="+strings.ToUpper(flag))
		}
	}
}

// schedulerParameters takes the first value of each parameter, since Slurm searches the list for its name.
func (s *slurmSetting) schedulerParameters(list string, onNodes bool) error {
	seen := map[string]bool{}
	for _, text := range slurmconf.List(list) {
		name, value, _ := strings.Cut(strings.TrimLeft(text, "="), "=")
		parameter, known := schedulerParameters[name]
		n, err := strconv.ParseUint(value, 10, 64)
		switch {
		case idleParameter().MatchString(name):
		case !known || parameter.needsNodes && !onNodes || text == "sched_interval=-1":
			note(&s.ignored, name)
		case seen[name]:
			note(&s.ignored, "a second "+name)
		case text == "bf_interval=-1":
			s.set("backfill", "none")
		case err == nil && n == 0 && parameter.mayBeZero && parameter.unit == "": // no bound
		case err != nil || n == 0 && !parameter.mayBeZero:
			return fmt.Errorf("%s: it must be a whole number from 1 to %d", name, parameter.most)
		case n > parameter.most:
			note(&s.tooLarge, text)
		default:
			s.set(parameter.key, strconv.FormatUint(n, 10)+parameter.unit)
		}
		seen[name] = true
	}
	return nil
}

// partition reads a line that begins with PartitionName. The name DEFAULT sets what later lines
// start from.
func (c *slurmConf) partition(options []slurmconf.Option) error {
	s, own := c.setting("PartitionName"), maps.Clone(c.partitionDefaults)
	for _, option := range options[1:] {
		name := strings.ToLower(option.Name)
		if !slices.Contains([]string{"priority", "priorityjobfactor", "prioritytier"}, name) {
			if !c.onNodes && name != "state" && name != "hidden" {
				note(&s.ignored, "partitions' "+option.Name)
			}
			continue
		}
		x, err := slurmconf.Number(option.Value)
		if err != nil || x > math.MaxUint16 {
			return fmt.Errorf("%s=%s must be a whole number from 0 to 65533", option.Name, option.Value)
		}
		own[name] = float64(x)
	}
	partition := options[0].Value
	if strings.EqualFold(partition, "default") {
		c.partitionDefaults = own
		return nil
	}
	if _, twice := c.partitions[partition]; twice {
		note(&c.repeated, "PartitionName="+partition)
	}
	c.partitions[partition], c.tiers[partition] = partitionPriority(own, "priorityjobfactor"), partitionPriority(own, "prioritytier")
	return nil
}

// partitionPriority returns one of a partition's two priorities. Priority overrides both, wherever it stands.
func partitionPriority(options map[string]float64, name string) float64 {
	for _, option := range []string{"priority", name} {
		if x, given := options[option]; given {
			return x
		}
	}
	return 1
}

func slurmWeight(text string) (string, error) {
	n, err := slurmconf.Number(text)
	return strconv.FormatUint(n, 10), err
}

func slurmSwitch(text string) (string, error) {
	on, err := slurmconf.Switch(text)
	return strconv.FormatBool(on), err
}

// slurmTime reads a time that Slurm rounds up to whole minutes.
func slurmTime(text string) (string, error) {
	seconds, err := slurmconf.Seconds(text)
	return duration.Format(min(60*math.Ceil(seconds/60), duration.Max)), err
}

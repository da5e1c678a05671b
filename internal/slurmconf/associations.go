package slurmconf

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/delimited"
	"github.com/trace/trace/internal/lazy"
)

var (
	dumpLine   = lazy.Regexp(`(?mi)^[ \t]*(cluster|parent|account|user|qos)[ \t]+-[ \t]+('[^']*'|"[^"]*"|[^:\s]+)[ \t]*(:.*)?\r?$`)
	dumpOption = lazy.Regexp(`:\s*(\w+)\s*=\s*('[^']*'|"[^"]*"|[^:]*(?::\d[^:]*)*)`)
	ruledTable = lazy.Regexp(`(?m)^-{4,} -{4,}`)
)

// Root is the name of the account at the top of the tree.
const Root = "root"

// ParentShares is how Slurm stores Fairshare=parent.
const ParentShares = 1<<31 - 1

// An Association is an account under its parent, or a user under an account.
type Association struct {
	Account   string
	Parent    string // of an account; empty if the listing does not show it
	User      string // empty for the account itself
	Partition string // of a user whose association holds in one partition only
	Shares    float64
	Limits    Limits // only from ReadLimits
}

// A Listing is what one of Slurm's accounting commands has printed.
type Listing struct {
	Associations []Association
	QOS          map[string]float64 // priorities
	QOSLimits    map[string]Limits  // only from ReadLimits
}

// ReadListing reads the output of sshare -P, of sacctmgr -P show for associations or QOS, or of
// sacctmgr dump.
func ReadListing(path, text string) (Listing, error) { return read(path, text, Listing{}) }

// ReadLimits is [ReadListing] with the limits. A table then needs neither shares nor priorities.
func ReadLimits(path, text string) (Listing, error) {
	return read(path, text, Listing{QOSLimits: map[string]Limits{}})
}

func read(path, text string, l Listing) (Listing, error) {
	l.QOS = map[string]float64{}
	if dumpLine().MatchString(text) {
		return readDump(path, text, l)
	}
	return readTable(path, text, l)
}

func (l *Listing) wantsLimits() bool { return l.QOSLimits != nil }

func readDump(path, text string, l Listing) (_ Listing, err error) {
	parent := Root
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		parent, err = l.addDumped(line, parent)
		if err != nil {
			return l, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
	}
	return l, nil
}

// addDumped adds a line of a dump, and returns the account that the next one is under.
func (l *Listing) addDumped(line, parent string) (string, error) {
	fields := dumpLine().FindStringSubmatch(line)
	if fields == nil {
		return "", errors.New("a line of sacctmgr dump begins with Cluster, QOS, Parent, Account or User, a dash and a name")
	}
	options := map[string]string{}
	var limits Limits
	for _, option := range dumpOption().FindAllStringSubmatch(fields[3], -1) {
		value := strings.Trim(option[2], `'" `)
		options[strings.ToLower(option[1])] = value
		if !l.wantsLimits() {
			continue
		}
		if err := limits.set(option[1], value); err != nil {
			return "", err
		}
	}
	kind, name := strings.ToLower(fields[1]), strings.Trim(fields[2], `'"`)
	text := cmp.Or(options["fairshare"], options["share"], options["shares"], "1")
	if kind == "qos" {
		text = cmp.Or(options["priority"], "0")
	}
	amount, err := strconv.ParseUint(strings.Replace(strings.ToLower(text), "parent", strconv.Itoa(ParentShares), 1), 10, 32)
	if err != nil {
		return "", fmt.Errorf("%s has the shares or priority %q, which is neither a whole number nor parent", name, text)
	}
	switch kind {
	case "parent":
		return name, nil
	case "account":
		l.Associations = append(l.Associations, Association{Account: name, Parent: parent, Shares: float64(amount), Limits: limits})
	case "user":
		l.Associations = append(l.Associations, Association{Account: parent, User: name, Partition: options["partition"], Shares: float64(amount), Limits: limits})
	case "qos":
		l.addQOS(name, float64(amount), limits)
	case "cluster":
		if l.wantsLimits() {
			l.Associations = append(l.Associations, Association{Account: Root, Shares: float64(amount), Limits: limits})
		}
	}
	return parent, nil
}

func (l *Listing) addQOS(name string, priority float64, limits Limits) {
	l.QOS[name] = priority
	if l.wantsLimits() {
		l.QOSLimits[name] = limits
	}
}

// A table is the output of sshare -P, or of sacctmgr -P show for associations or QOS.
type table struct {
	*delimited.Reader
	listing Listing
	lines   []string
	above   []indented // the accounts that the next row may be under
	cluster string
}

type indented struct {
	account string
	depth   int
}

func readTable(path, text string, l Listing) (Listing, error) {
	if ruledTable().MatchString(text) {
		return Listing{}, fmt.Errorf("%s is in fixed columns, which cut long names short; write it again with -P", path)
	}
	r, err := delimited.NewReader(path, strings.NewReader(text), "Account", "User", "RawShares", "Share", "Name", "Priority")
	if err != nil {
		return Listing{}, err
	}
	t := &table{Reader: r, lines: strings.Split(text, "\n"), listing: l}
	readRow := t.readAssociation
	hasLimits := l.wantsLimits() && slices.ContainsFunc(r.Header, isLimit)
	if r.Column("Account") < 0 || r.Column("User") < 0 || t.first("RawShares", "Share", "Fairshare") < 0 && !hasLimits {
		readRow = t.readQOS
		if l.wantsLimits() && (r.Column("Name") < 0 || r.Column("Priority") < 0 && !hasLimits) {
			return Listing{}, fmt.Errorf("%s is not the output of sacctmgr -P show qos or show assoc: it needs the column Name, "+
				"or Account and User, and limits such as GrpTRES or MaxJobs", path)
		}
		if r.Column("Name") < 0 || r.Column("Priority") < 0 && !hasLimits {
			return Listing{}, fmt.Errorf("%s needs the columns Account, User and RawShares (sshare -a -P) or Share (sacctmgr -P show assoc), "+
				"or Name and Priority (sacctmgr -P show qos); a TOML file's name ends in .toml", path)
		}
	}
	for err = r.Next(); err == nil; err = r.Next() {
		if err := readRow(); err != nil {
			return Listing{}, err
		}
	}
	if !errors.Is(err, io.EOF) {
		return Listing{}, err
	}
	if len(t.listing.Associations)+len(t.listing.QOS) == 0 {
		return Listing{}, fmt.Errorf("%s has no rows", path)
	}
	return t.listing, nil
}

// first returns the first of some columns that the table has, or -1.
func (t *table) first(names ...string) int {
	if at := slices.IndexFunc(names, func(name string) bool { return t.Column(name) >= 0 }); at >= 0 {
		return t.Column(names[at])
	}
	return -1
}

func (t *table) readQOS() error {
	priority, _, err := t.Integer(t.Column("Priority"))
	limits, limitsErr := t.limits()
	name := t.Text(t.Column("Name"))
	if _, twice := t.listing.QOS[name]; t.listing.wantsLimits() && (name == "" || twice) {
		return t.Errorf("the row has no Name, or that of an earlier one")
	}
	t.listing.addQOS(name, float64(priority), limits)
	return cmp.Or(err, limitsErr)
}

func (t *table) limits() (limits Limits, err error) {
	if !t.listing.wantsLimits() {
		return limits, nil
	}
	for column, name := range t.Header {
		if text := t.Text(column); !delimited.IsBlank(text) {
			if err := limits.set(name, text); err != nil {
				return limits, t.Errorf("%v", err)
			}
		}
	}
	return limits, nil
}

func (t *table) readAssociation() error {
	cluster := t.Text(t.Column("Cluster"))
	t.cluster = cmp.Or(t.cluster, cluster)
	if cluster != t.cluster {
		return t.Errorf("it has the clusters %s and %s; list only that of the trace", t.cluster, cluster)
	}
	row := Association{
		Account: t.Text(t.Column("Account")), User: t.Text(t.Column("User")), Partition: t.Text(t.Column("Partition")),
		Parent: t.Text(t.first("ParentName", "Par Name")), Shares: ParentShares,
	}
	if row.Account == "" {
		return t.Errorf("the row has no Account")
	}
	// In sshare's table Fairshare is the factor, but that one has RawShares.
	if column := t.first("RawShares", "Share", "Fairshare"); !strings.EqualFold(t.Text(column), "parent") {
		shares, known, err := t.Integer(column)
		if err != nil {
			return err
		}
		row.Shares = float64(shares)
		if !known {
			row.Shares = 1
		}
	}
	if row.User == "" && row.Parent == "" {
		row.Parent = t.parentByIndentation(row.Account)
	}
	var err error
	row.Limits, err = t.limits()
	t.listing.Associations = append(t.listing.Associations, row)
	return err
}

// parentByIndentation reads the tree as sshare draws it, with a space for each level.
func (t *table) parentByIndentation(account string) (parent string) {
	cells := strings.Split(t.lines[t.Line()-1], string(t.Separator()))
	cell := strings.TrimLeft(cells[min(t.Column("Account"), len(cells)-1)], `"`)
	depth := len(cell) - len(strings.TrimLeft(cell, " "))
	for len(t.above) > 0 && t.above[len(t.above)-1].depth >= depth {
		t.above = t.above[:len(t.above)-1]
	}
	if len(t.above) > 0 {
		parent = t.above[len(t.above)-1].account
	}
	t.above = append(t.above, indented{account, depth})
	return parent
}

package testlog

import (
	"bytes"
	"encoding/xml"
	"regexp"
)

var testCaseStart = regexp.MustCompile(`<testcase\s`)

type testCase struct {
	Class   string    `xml:"classname,attr"`
	Name    string    `xml:"name,attr"`
	Failure *struct{} `xml:"failure"`
	Error   *struct{} `xml:"error"`
	Skipped *struct {
		Type string `xml:"type,attr"`
	} `xml:"skipped"`
}

// parseJUnit reads the JUnit XML reports that a script printed, wherever in the
// log they are. An id is "classname.name".
func parseJUnit(log []byte) Statuses {
	statuses := Statuses{}
	log = bytes.ToValidUTF8(bytes.ReplaceAll(log, []byte("\x1b"), nil), []byte("\uFFFD"))
	for {
		start := testCaseStart.FindIndex(log)
		if start == nil {
			return statuses
		}
		decoder := xml.NewDecoder(bytes.NewReader(log[start[0]:]))
		var test testCase
		if decoder.Decode(&test) == nil {
			statuses[test.id()] = test.status()
		}
		// Going on from where the decoder stopped keeps a broken log linear.
		log = log[max(start[1], start[0]+int(decoder.InputOffset())-1):]
	}
}

func (t testCase) id() string {
	if t.Class == "" {
		return t.Name
	}
	return t.Class + "." + t.Name
}

func (t testCase) status() Status {
	switch {
	case t.Failure != nil:
		return Failed
	case t.Error != nil:
		return Errored
	case t.Skipped == nil:
		return Passed
	case t.Skipped.Type == "pytest.xfail":
		return XFailed
	}
	return Skipped
}

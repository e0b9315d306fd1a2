package write_test

import (
	"fmt"
	"testing"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/club"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

func TestSeveralRecordsChangeTogether(t *testing.T) {
	inEveryClub(t, func(_ *testing.T, w *world) {
		const two = `bob create_invoice {"records":[{"number":"e"},{"number":"f"}],"link":{"tags":[1]},"request_id":"two"}`
		w.want(two, `"number":"e"`, `"number":"f"`)
		w.harmless(two, `"number":"f"`, `"link.tags"`, "applied earlier")
		w.harmless(`bob create_invoice {"records":[{"number":"e"},{"number":"g"}],"link":{"tags":[1]},"request_id":"two"}`, "other arguments")
		w.harmless(`bob create_invoice {"records":[{"number":"e"},{"number":"f"}],"link":{"tags":[2]},"request_id":"two"}`, "other arguments")
		w.sql("SELECT invoice_id FROM invoice_tags WHERE tag_id = 1 ORDER BY 1", 1, 5, 6)
		w.want(`bob create_invoice {"set":null,"records":[{"number":"g"}],"link":{"tags":null}}`, `"applied"`)
		for args, problem := range map[string]string{
			`"records":[{"number":"h"},{"number":"far too long"}]`: "records[1].number must be",
			`"records":[{"number":"h"},{}]`:                        "records[1].number is required",
			`"records":[{"number":"h"},null]`:                      "records[1] must be an object",
			`"records":[{"number":"h"},7]`:                         "records[1] must be an object",
			`"records":[{"number":"h","org":2}]`:                   "records[0]: unknown",
			`"records":[]`:                                         "records is empty",
			`"records":[{"number":"h"}],"set":{"number":"i"}`:      "either set or records",
			`"records":[{"number":"1"},{"number":"2"},{"number":"3"},{"number":"4"},{"number":"5"},{"number":"6"}]`: "at most 5",
		} {
			w.harmless("bob create_invoice {"+args+"}", "error: ", problem)
		}

		undo := w.change(`bob update_slot {"keys":[{"board":"x","number":0},{"board":"y","number":1}],"set":{"holder":"z"}}`)
		w.sql("SELECT holder FROM slots ORDER BY board, number", "z", "q", "z")
		w.want(undo, `"applied"`)
		w.sql("SELECT holder FROM slots ORDER BY board, number", "p", "q", "r")
		w.want(`bob update_slot {"board":"x","number":1,"keys":null,"set":{"holder":"z"}}`, `"applied"`)
		for args, problem := range map[string]string{
			`"keys":[{"board":"x","number":0},{"board":"x"}]`:              "keys[1] must be an object with board and number",
			`"keys":[{"board":"x","number":0},{"board":"x","number":"a"}]`: "keys[1]: number must be",
			`"keys":[{"board":"x","number":0},{"board":"q","number":1}]`:   `no such record, or you may not view it: board="q" number=1`,
			`"keys":[{"board":"x","number":0}],"board":"y"`:                "either keys",
			`"keys":[{},{},{},{}]`:                                         "at most 3",
		} {
			w.harmless(`bob update_slot {"set":{"holder":"n"},`+args+"}", problem)
		}
	})
}

func TestChildrenPassTheirOwnCreate(t *testing.T) {
	inEveryClub(t, func(t *testing.T, w *world) {
		const order = `bob create_invoice {"set":{"number":"7","lines":[{"sku":"a","count":2},{"sku":"b","count":3,"tag_id":1}]}}`
		w.harmless(plus(order, `"dry_run":true`), `"resource":"line"`, `"total":{"from":null,"to":50}`, `"price":{"from":null,"to":30}`, "!invoice_id")
		w.want(order, `"total":50`, `{"resource":"line","row":{"id":2,"invoice_id":5,"sku":"b"`)
		w.sql("SELECT invoice_id * 1000 + org * 100 + price FROM invoice_lines ORDER BY id", 5120, 5130)
		has(t, "the record", w.newest(desk.Caller("bob")).Text(), "invoice id=5", "line id=2", `sku: "b"`)

		for line, problem := range map[string]string{
			`{"count":1}`:                         "records[1].lines[1].sku is required",
			`{"sku":"x","invoice_id":1}`:          "records[1].lines[1]: unknown writable field",
			`{"sku":"x","tag_id":3}`:              "error: records[1].lines[1].tag_id names no record that you may view",
			`{"sku":"x","count":13}`:              "that is unlucky (records[1].lines[1])",
			`{"sku":"a"}`:                         "records[1].lines[1]",
			`{"sku":"stray"}`:                     "outside what you may view; nothing was changed (records[1].lines[1])",
			`{"sku":"x"},{"sku":"y"},{"sku":"z"}`: "records[1].lines[3] is too many: one call creates at most 4 lines",
		} {
			const records = `bob create_invoice {"records":[{"number":"8","lines":[{"sku":"v"}]},{"number":"9","lines":[{"sku":"w"},%s]}]}`
			w.harmless(fmt.Sprintf(records, line), "error: ", problem)
		}
		w.harmless(`zoe create_invoice {"set":{"number":"8","lines":[{"sku":"x"}]}}`, "you may not create lines, so leave out set.lines[0]")
		w.want(`zoe create_invoice {"set":{"number":"8","lines":[]}}`, `"applied"`)

		const large = `bob create_invoice {"set":{"number":"9","lines":[{"sku":"big","count":101}]},"request_id":"large"}`
		w.harmless(large, "needs_approval")
		has(t, "the request", w.newest(desk.Caller("bob")).Text(), `number: "9"`, "line\n", "count: 101")
		w.decide("bob", true)
		w.want(large, `"applied"`, `"sku":"big"`)
	})
}

func TestLinksLeaveHiddenOnesAlone(t *testing.T) {
	inEveryClub(t, func(t *testing.T, w *world) {
		var seen string
		w = w.under(club.Rules{Check: func(before, after *club.Invoice) error {
			names := func(tags []club.Tag) (all []string) {
				for _, tag := range tags {
					all = append(all, tag.Name)
				}
				return all
			}
			seen = fmt.Sprint(names(before.Tags), names(after.Tags))
			return nil
		}})
		const retag = `bob update_invoice {"id":1,"link":{"tags":[2]},"unlink":{"tags":[1]}}`
		w.harmless(plus(retag, `"dry_run":true`), `"link.tags":{"from":null,"to":[{"id":2,"name":"blue"}]}`, `"unlink.tags":{"from":[{"id":1,"name":"red"}]`)
		w.want(retag, `"link.tags"`, "!hush", "!cost")
		has(t, "the permit's tags", seen, "[red hush] [hush blue]")
		w.sql("SELECT tag_id FROM invoice_tags WHERE invoice_id = 1 ORDER BY 1", 2, 3)
		w.harmless(retag, `"changed":{}`)
		for _, tag := range []int{3, 4, 9} {
			for _, verb := range []string{"link", "unlink"} {
				line := fmt.Sprintf(`bob update_invoice {"id":1,"set":{"state":"paid"},%q:{"tags":[1,%d]}}`, verb, tag)
				w.harmless(line, "error: "+verb+".tags[1] names no record that you may view; nothing was changed")
			}
		}
		w.harmless(`bob update_invoice {"id":1,"link":{"tags":[1]},"unlink":{"tags":[1]}}`, "unlink.tags[0] is in link too")
		w.harmless(`bob update_invoice {"id":1,"link":{"tags":[1,"x"]}}`, "link.tags[1]: id must be")
		w.harmless(`bob update_invoice {"id":1,"link":{"lines":[1]}}`, "unknown relation")
		w.harmless(`bob update_invoice {"id":1,"link":{"tags":[]}}`, "nothing to change")

		w.want(`ann update_invoice {"id":2,"link":{"tags":[1,3]}}`, `"cost":77`)
		has(t, "Ann's view", w.newest(desk.Caller("ann")).Text(), "link.tags: ", "hush", "77")
		c := w.newest(desk.Caller("bob", runtime.ScopeAdmin))
		if has(t, "Bob's view", c.Text(), "red", "!hush", "!77"); !c.Withheld {
			t.Error("a hidden link is not reported as withheld")
		}
	})
}

func TestAJoinModelKeepsItsRules(t *testing.T) {
	inEveryClub(t, func(_ *testing.T, w *world) {
		const live = "SELECT role FROM readers WHERE deleted_at IS NULL ORDER BY person_id"
		undo := w.change(`bob update_invoice {"id":1,"link":{"readers":[2]},"unlink":{"readers":[1]}}`)
		w.sql(live, "guest")
		w.sql("SELECT count(*) FROM readers", 2)
		w.want(undo, `"applied"`)
		w.sql(live, "owner")
		w.change(`bob update_invoice {"id":1,"link":{"readers":[2]}}`)
		w.sql(live, "owner", "guest")

		w.harmless(`bob update_invoice {"id":1,"link":{"watchers":[1,2]}}`, "sam is busy (link.watchers[1])")
		w.change(`ann update_invoice {"id":1,"link":{"watchers":[2]}}`)
		w.harmless(`bob update_invoice {"id":1,"unlink":{"watchers":[2]}}`, "protects it", "unlink.watchers[0]")
		undo = w.change(`ann update_invoice {"id":1,"unlink":{"watchers":[2]}}`)
		w.sql("SELECT count(*) FROM watches", 0)
		w.want(undo, `"applied"`)
		w.sql("SELECT author FROM watches", "ann")
	})
}

func TestWholeChangesHaveSmallSchemas(t *testing.T) {
	inEveryClub(t, func(t *testing.T, w *world) {
		undos := 0
		for _, tool := range w.tools {
			if len(tool.InputSchema) > 5000 {
				t.Errorf("%s has an input schema of %d bytes", tool.Name, len(tool.InputSchema))
			}
			if tool.Name == "undo_change" {
				undos++
			}
		}
		if has(t, "the schema", string(w.tool("create_invoice").InputSchema), `"records"`, `"sku"`, "!invoice_id"); undos != 1 {
			t.Errorf("there are %d undo tools", undos)
		}
	})
}

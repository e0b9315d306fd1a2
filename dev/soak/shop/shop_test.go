//go:build unix

package shop

import (
	"encoding/json"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
)

// BenchmarkSQL times a query against reading the same rows and columns with GORM, in turns.
// The CPU time is this process's, without PostgreSQL's.
func BenchmarkSQL(b *testing.B) {
	const joined = "FROM orders o JOIN customers c ON c.id = o.customer_id"
	for _, orders := range []int{25_000, 50_000, 100_000} {
		b.Run(fmt.Sprint("join/", orders), func(b *testing.B) {
			db := filled(b, orders, orders/5)
			compare(b, db, "SELECT sum(n) AS n FROM (SELECT region, count(*) AS n, sum(total) "+joined+" GROUP BY 1)", orders, func() error {
				if err := db.Select("id", "customer_id", "total").Where("shop_id = 1").Find(&[]Order{}).Error; err != nil {
					return err
				}
				return db.Select("id", "region").Where("shop_id = 1").Find(&[]Customer{}).Error
			})
		})
	}
	b.Run("million", func(b *testing.B) {
		const narrowed = " WHERE placed_at >= '2026-01-05 00:00:00' AND placed_at < '2026-01-05 00:16:40'"
		db, from := filled(b, 1_000_000, 1_000_000), time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)
		read := func(column string) (orders []Order, _ error) {
			return orders, db.Select("id", "placed_at", column).
				Where("shop_id = 1 AND placed_at >= ? AND placed_at < ?", from, from.Add(1000*time.Second)).Find(&orders).Error
		}
		b.Run("narrowed", func(b *testing.B) {
			compare(b, db, "SELECT count(*) AS n, sum(total) FROM orders"+narrowed, 1000, func() error {
				_, err := read("total")
				return err
			})
		})
		b.Run("joined", func(b *testing.B) {
			compare(b, db, "SELECT count(region) AS n "+joined+narrowed, 1000, func() error {
				orders, err := read("customer_id")
				if err != nil {
					return err
				}
				ids := make([]int64, len(orders))
				for i, o := range orders {
					ids[i] = o.CustomerID
				}
				return db.Select("id", "region").Where("shop_id = 1").Find(&[]Customer{}, ids).Error
			})
		})
	})
}

func filled(b *testing.B, orders, customers int) *gorm.DB {
	db := testdb.Postgres.Open(b)
	if err := Fill(db, orders, customers, 0); err != nil {
		b.Fatal(err)
	}
	return db
}

// compare wants the query to count n rows.
func compare(b *testing.B, db *gorm.DB, sql string, n int, plain func() error) {
	tools, err := Tools(db, Rules{}, runtime.WithLimits(runtime.Limits{Deadline: time.Minute}))
	if err != nil {
		b.Fatal(err)
	}
	args, _ := json.Marshal(map[string]string{"sql": sql})
	ask := func(report *percall.Report) error {
		result, err := tools[len(tools)-1].Call(percall.WithReport(b.Context(), report), policy.Caller{Subject: "bench"}, args)
		if err == nil && !strings.Contains(string(result), fmt.Sprintf(`{"n":%d`, n)) {
			err = fmt.Errorf("the answer is %s", result)
		}
		return err
	}
	var ours, theirs, warmUp cost
	report := &percall.Report{Explain: true}
	warmUp.add(b, func() error { return ask(report) })
	warmUp.add(b, plain)
	for b.Loop() {
		ours.add(b, func() error { return ask(new(percall.Report)) })
		theirs.add(b, plain)
	}
	b.ReportMetric(float64(ours.wall)/float64(b.N), "ns/op")
	b.ReportMetric(ours.cpu.Seconds()*1000/float64(b.N), "cpu-ms/op")
	b.ReportMetric(float64(ours.wall)/float64(theirs.wall), "x-gorm")
	b.ReportMetric(float64(ours.cpu)/float64(theirs.cpu), "x-gorm-cpu")
	b.ReportMetric(float64(len(report.Statements)), "queries")
}

type cost struct{ wall, cpu time.Duration }

func (c *cost) add(b *testing.B, work func() error) {
	used := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	began, before := time.Now(), used()
	if err := work(); err != nil {
		b.Fatal(err)
	}
	c.wall, c.cpu = c.wall+time.Since(began), c.cpu+used()-before
}

package models

import (
	"database/sql"
	"image"
	"net/netip"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"gorm.io/datatypes"
	"gorm.io/gorm"
)

// Hidden is the content of columns and records that no tool may show.
const Hidden = "HIDDEN"

// Sample returns records for every table, in an order in which they can be stored.
func Sample() []any {
	at := func(day int) time.Time { return time.Date(2026, 3, day, 9, 30, 0, 0, time.UTC) }
	base := func(id uint) gorm.Model { return gorm.Model{ID: id, CreatedAt: at(int(id))} }
	drill, ladder := uuid.MustParse("0195a1b2-0000-7000-8000-000000000001"), uuid.MustParse("0195a1b2-0000-7000-8000-000000000002")
	welding := Course{Slug: "welding", Title: "First welds", Seats: 200, From: at(10), To: at(11)}
	return []any{
		&Depot{ID: 1, Name: "North", Visit: Postal{"Mill Lane", "Ashby"}, Bill: Postal{Hidden, "Crewe"}, Pin: image.Pt(3, 4), Router: netip.MustParseAddr("192.0.2.1"), Default: true},
		&Depot{ID: 2, Name: "South", Visit: Postal{"Quay Street", "Zeal"}, Router: netip.MustParseAddr("2001:db8::1"), ParentID: new(uint(1))},
		&Member{
			Model: base(1), Handle: "ada", Email: new(Hidden), Standing: StandingSteward, Group: "keyholders", ForumUserId: "f1", Courses: []Course{welding},
			OIDCSubject: sql.NullString{String: "sub-1", Valid: true}, LastVisit: sql.NullTime{Time: at(20), Valid: true}, AccessToken: Hidden, DoorPIN: Hidden,
		},
		&Member{Model: base(2), Handle: "ben", PasswordHash: []byte(Hidden)},
		&Member{Model: gorm.Model{ID: 3, DeletedAt: gorm.DeletedAt{Time: at(5), Valid: true}}, Handle: Hidden},
		&Tool{
			Keyed: Keyed[uuid.UUID]{ID: drill, Stamps: Stamps{CreatedAt: at(1), Memo: Hidden}}, Memo: "needs a bit", Label: "Drill", Code: "501", Wear: WearScuffy,
			Deposit: decimal.RequireFromString("12.25"), WeightKg: new(1.5), MaxLoan: 72 * time.Hour, Order: 2, Keywords: Keywords{Hidden}, Specs: map[string]any{"a": Hidden},
		},
		&Tool{Keyed: Keyed[uuid.UUID]{ID: ladder, Stamps: Stamps{CreatedAt: at(2)}}, Label: "Ladder", Wear: WearScuffy, Deposit: decimal.RequireFromString("30.5"), Order: 1},
		&Loan{
			Id: 1, MemberID: 1, ToolID: drill, OutAt: WallClock{at(3)}, DueAt: at(6), BackAt: new(at(7)), DeletedAt: new(at(8)),
			LateFee: decimal.NewNullDecimal(decimal.RequireFromString("0.75")), Stars: sql.Null[int16]{V: 4, Valid: true},
		},
		&Loan{Id: 2, MemberID: 2, ToolID: ladder, OutAt: WallClock{at(12)}, DueAt: at(15), Extensions: sql.NullInt64{Valid: true}},
		&Reminder{ReminderNo: 7, LoanID: 1, Subject: "Due today", Body: Hidden, CreatedAt: at(6).Unix(), SentMs: at(6).UnixMilli() + 250},
		&Voucher{Id: 1, Key: Hidden, Status: VoucherSpent, PunchTokens: 3},
		&Voucher{Id: 2, Key: Hidden + "2", Status: VoucherOpen},
		&ShelfSlot{DepotID: 1, Aisle: "A", Level: 1, Free: new(true)},
		&ShelfSlot{DepotID: 1, Aisle: "A", Level: 0},
		&DoorSwipe{MemberID: 1, At: at(4), ReaderIP: "192.0.2.7", Granted: true},
		&DoorSwipe{MemberID: 2, At: at(5), ReaderIP: "192.0.2.8"},
		&Knob{Key: "smtp", Value: Hidden},
		&Repair{Record: base(1), Review: &Review{"ada", new(int8(-2))}, Booked: Day(at(9)), Contact: Hidden + "42", Supplier: "Bolt & Co", Urgency: 2, Parts: Hidden, Quote: "low"},
		&Repair{Record: base(2), Booked: Day(at(8)), Urgency: 1, Quote: "high"},
		&Repair{Record: base(3), Booked: Day(at(7)), Quote: Hidden, Shredded: 1},
		&Reading{ID: 1 << 53, Batch: datatypes.UUID(drill), Taken: datatypes.Date(at(1))},
		&Reading{
			ID: 1<<53 + 1, User: "ada", Celsius: 20.1, Humidity: sql.NullFloat64{Float64: 0.4, Valid: true}, Open: sql.NullBool{Valid: true},
			Level: sql.NullByte{Byte: 9, Valid: true}, Note: sql.Null[string]{Valid: true}, Checked: sql.Null[time.Time]{V: at(2), Valid: true},
			Sensor: uuid.NullUUID{UUID: drill, Valid: true}, Batch: datatypes.UUID(ladder), Taken: datatypes.Date(at(2)), Nanos: at(2).UnixNano() + 1,
		},
	}
}

version: 1
expose:
  - Member
  - Depot
  - Tool
  - Loan
  - LoanV2
  - Reminder
  - Voucher
  - Course
  - ShelfSlot
  - DoorSwipe
  - Knob
  - Repair
  - RepairParts
  - Reading

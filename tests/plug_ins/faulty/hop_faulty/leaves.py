print("Looking for a licence")
raise SystemExit("No licence")

# The week of a coffee wholesaler. docs/configuration.md describes this file.

# To get alerts, add a receiver under Settings, and name it here.
# receivers: [data-team]

pools:
  # One job at a time works on the books.
  - name: books
    slots: 1

schedules:
  # Each night bills the day before, also when it runs late or in a backfill.
  - name: Nightly billing
    file: workflows/billing.hwf
    cron: "30 2 * * *"
    time_zone: Europe/Amsterdam
    catch_up: all
    parameters:
      DAY: ${Internal.HopControl.DueDate - 1 day}
    pools: [books]
    finish_by: "06:00"
    # If the invoices fail, a retry does not book the deliveries again.
    retries: 2
    retry_delay_seconds: 300
    retries_continue: true

  # It gets the date of the billing that it follows.
  - name: Daily sales
    file: pipelines/sales.hpl
    after: [Nightly billing]
    parameters:
      DAY: ${Internal.HopControl.DueDate - 1 day}
    pools: [books]
    min_rows: 1

  # Each new file comes in the parameter Internal.HopControl.File.
  - name: Price lists
    file: pipelines/import-prices.hpl
    on_file: inbox/*.csv
    pools: [books]

  - name: Weekly revenue
    file: workflows/daily-orders.hwf
    cron: "0 7 * * mon"
    time_zone: Europe/Amsterdam

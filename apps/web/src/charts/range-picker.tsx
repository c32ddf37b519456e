import { CalendarRange, ChevronLeft, ChevronRight, RotateCcw, ZoomIn, ZoomOut } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useState } from "react";
import { ApiError } from "../lib/api";
import { formatSpan, isoOf, secondsOf, zoneOffset } from "../lib/time";
import { changeQuery } from "../lib/use-query";
import { Button, IconButton, Segments } from "../ui/controls";
import { Form, TextField, type Typed } from "../ui/form";
import { Row } from "../ui/layout";
import overlay from "../ui/overlay.module.css";
import { type Preset, presets, shifted, zoomed } from "./range";
import { type RangeControl, useRange } from "./use-timeline";

const localInput = (seconds: number): string => isoOf(seconds + zoneOffset(seconds)).slice(0, 19);

function SpanForm({ control, close }: { control: RangeControl; close(): void }): ReactNode {
  const [span] = useState(control.current);
  function apply(typed: Typed): void {
    const [from, to] = [secondsOf(typed("from")), secondsOf(typed("to"))];
    const message = "must be later than the start";
    if (!(to > from)) throw new ApiError(message, 0, [{ field: "to", message }]);
    control.show({ from, to });
    close();
  }
  return (
    <Form action="Show" onSubmit={apply}>
      <TextField name="from" label="From" type="datetime-local" step={1} defaultValue={localInput(span.from)} />
      <TextField
        name="to"
        label="To"
        type="datetime-local"
        step={1}
        defaultValue={localInput(span.to)}
        hint="In your time zone."
      />
    </Form>
  );
}

function SpanPicker({ control }: { control: RangeControl }): ReactNode {
  const [open, setOpen] = useState(false);
  const { range } = control;
  const times = range.live ? "" : formatSpan(range.from, range.to);
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <IconButton label={`Choose the times ${times}`.trim()}>
          <CalendarRange />
          {times}
        </IconButton>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content className={overlay.popover} aria-label="Choose the times" sideOffset={6} collisionPadding={8}>
          <SpanForm control={control} close={() => setOpen(false)} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

const backToLive = (range?: Preset): void => changeQuery({ from: null, to: null, ...(range && { range }) });

export function RangePicker({ defaultRange, shortest = "1m" }: { defaultRange: Preset; shortest?: Preset }): ReactNode {
  const control = useRange(defaultRange);
  const { range, current, show } = control;
  const offered = presets.slice(presets.indexOf(shortest));
  return (
    <Row>
      {!range.live && (
        <Button onClick={() => backToLive()}>
          <RotateCcw /> Reset zoom
        </Button>
      )}
      <Row tight>
        <SpanPicker control={control} />
        <IconButton label="Earlier" onClick={() => show(shifted(current(), -0.5))}>
          <ChevronLeft />
        </IconButton>
        <IconButton label="Later" disabled={range.live} onClick={() => show(shifted(current(), 0.5))}>
          <ChevronRight />
        </IconButton>
        <IconButton label="Zoom out" onClick={() => show(zoomed(current(), 2))}>
          <ZoomOut />
        </IconButton>
        <IconButton label="Zoom in" onClick={() => show(zoomed(current(), 0.5, range.live ? 1 : 0.5))}>
          <ZoomIn />
        </IconButton>
      </Row>
      <Segments
        label="Time range"
        choices={offered.map((preset) => [preset, preset])}
        value={offered.find((preset) => range.live && preset === range.name) ?? null}
        onChange={backToLive}
      />
    </Row>
  );
}

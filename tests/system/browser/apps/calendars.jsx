import AirDatepicker from 'air-datepicker';
import english from 'air-datepicker/locale/en';
import flatpickr from 'flatpickr';
import { useState } from 'react';
import DatePicker from 'react-datepicker';
import { createRoot } from 'react-dom/client';

const START = new Date(2025, 2, 12);
const tell = (name, date) => window.saw(`${name} ${date?.toLocaleDateString('sv')}`);

flatpickr('#flat', { defaultDate: START, maxDate: '2026-06-20', onChange: ([date]) => tell('flat', date) });
flatpickr('#stubborn', { defaultDate: START, onChange: (_dates, _text, picker) => picker.setDate(START) });
new AirDatepicker('#air', {
  locale: english.default ?? english,
  startDate: START,
  onSelect: ({ date }) => tell('air', date),
});

const ReadOnly = (props) => <input {...props} aria-label="Arrival" readOnly />;

function Arrival() {
  const [date, setDate] = useState(START);
  return (
    <DatePicker selected={date} customInput={<ReadOnly />} onChange={(day) => (setDate(day), tell('react', day))} />
  );
}

createRoot(document.getElementById('react')).render(<Arrival />);
